package main

import (
	"context"
	"errors"
	"flag"
	"net/netip"
	"os"

	"github.com/windlass-operator/windlass/internal/agent/chassis"
	"github.com/windlass-operator/windlass/internal/agent/health"
	"github.com/windlass-operator/windlass/internal/agent/libvirt"
	"github.com/windlass-operator/windlass/internal/agent/vswitch"
)

// nodeUsage lists the commands of hypervisors and network nodes.
const nodeUsage = `
       windlass-pod switch-database
       windlass-pod switch HEALTH [--kernel]
       windlass-pod chassis HEALTH SETTINGS
       windlass-pod libvirt HEALTH --node NAME [--kvm] [--apparmor]
       windlass-pod watch HEALTH [--after-port PORT] [--after-file PATH] [--fenced-file PATH] [--connected PORT] [--socket PATH] [--daemon NAME]... -- COMMAND...
       windlass-pod shut-down-guests
       windlass-pod disk-receiver --address IP
       windlass-pod disk-sender HOST COMMAND...
where HEALTH is --health-address IP --health-port PORT`

func runOnNode(ctx context.Context, command string, flags *flag.FlagSet, parse func(minArgs int)) error {
	healthFlags := func(endpoint *health.Endpoint) {
		flags.TextVar(&endpoint.Address, "health-address", netip.Addr{}, "the node's address")
		flags.IntVar(&endpoint.Port, "health-port", 0, "port at which to answer probes")
	}
	switch command {
	case "switch-database":
		return vswitch.RunDatabase(ctx)
	case "switch":
		var s vswitch.Switch
		healthFlags(&s.Endpoint)
		flags.BoolVar(&s.Kernel, "kernel", false, "the kernel's datapath is needed")
		parse(0)
		return s.Run(ctx)
	case "chassis":
		var endpoint health.Endpoint
		healthFlags(&endpoint)
		parse(1)
		return chassis.Run(ctx, endpoint, flags.Arg(0))
	case "libvirt":
		var daemon libvirt.Daemon
		healthFlags(&daemon.Endpoint)
		flags.StringVar(&daemon.Node, "node", "", "the node's name")
		flags.BoolVar(&daemon.KVM, "kvm", false, "KVM is needed")
		flags.BoolVar(&daemon.AppArmor, "apparmor", false, "confine the guests if the node has AppArmor")
		parse(0)
		return daemon.Run(ctx)
	case "watch":
		var program health.Program
		healthFlags(&program.Endpoint)
		flags.IntVar(&program.AfterPort, "after-port", 0, "health port of a pod that must be ready first")
		flags.StringVar(&program.AfterFile, "after-file", "", "file that must exist first")
		flags.StringVar(&program.FencedFile, "fenced-file", "", "file that must be gone first")
		flags.StringVar(&program.Connected, "connected", "", "port to which the ready program has a connection")
		flags.StringVar(&program.Socket, "socket", "", "socket that the ready program has created")
		flags.Func("daemon", "iscsid or multipathd, which the node must run", func(name string) error { program.Daemons = append(program.Daemons, name); return nil })
		parse(1)
		return program.Run(ctx, flags.Args())
	case "shut-down-guests":
		libvirt.ShutDownGuests(ctx)
		return nil
	case "disk-receiver":
		address := flags.String("address", "", "the node's address")
		parse(0)
		return libvirt.NodeDisks.Receive(ctx, *address)
	case "disk-sender":
		parse(2)
		return libvirt.NodeDisks.Send(flags.Arg(0), flags.Args()[1:], os.Stdin, os.Stdout)
	}
	return errors.New(usage)
}
