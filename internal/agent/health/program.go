package health

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/windlass-operator/windlass/internal/agent/process"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
)

// daemonSockets has a part of the name of the socket on which each daemon of the node listens, or systemd in its place.
var daemonSockets = map[string]string{"iscsid": "@ISCSIADM_ABSTRACT_NAMESPACE", "multipathd": "multipathd"}

// Program runs a program that answers no probes of its own.
type Program struct {
	Endpoint
	// The program starts once the node's pod with the port AfterPort is ready, and the file AfterFile exists. Either may be left out.
	AfterPort int
	AfterFile string
	// FencedFile exists while the node's guests are being evacuated. The program, which would start them, waits for it to go.
	FencedFile string
	// The program is ready once it has a connection to the port Connected, and has created the file Socket. Either may be empty.
	Connected, Socket string
	// Daemons must run on the node itself.
	Daemons []string
}

// Run returns when the program has ended.
func (p Program) Run(ctx context.Context, command []string) error {
	var started atomic.Bool
	err := p.Serve(ctx, func() error {
		switch {
		case started.Load():
			return p.check()
		case p.isFenced():
			return errors.New("it does not start while its node is being fenced")
		}
		return Pending("it waits for libvirt and Open vSwitch on its node")
	}, nil)
	if err != nil {
		return err
	}
	process.Until(ctx, process.PollInterval, func() bool {
		return !p.isFenced() && exists(p.AfterFile) &&
			(p.AfterPort == 0 || isReady(ctx, net.JoinHostPort(p.Address.String(), strconv.Itoa(p.AfterPort))))
	})
	started.Store(true)
	return process.Run(ctx, command)
}

func (p Program) isFenced() bool { return p.FencedFile != "" && exists(p.FencedFile) }

func exists(optionalPath string) bool {
	_, err := os.Stat(optionalPath)
	return optionalPath == "" || err == nil
}

func isReady(ctx context.Context, pod string) bool {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+pod+nodehealth.ReadyPath, nil) // The URL is valid.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (p Program) check() error {
	if len(p.Daemons) > 0 {
		sockets, err := os.ReadFile("/proc/net/unix")
		if err = errors.Join(err, missingDaemons(string(sockets), p.Daemons)); err != nil {
			return err
		}
	}
	if !exists(p.Socket) {
		return Pending("it does not listen on " + p.Socket)
	}
	if p.Connected != "" {
		if err := process.Connected([]string{p.Connected}); err != nil {
			return Pending("it has " + err.Error())
		}
	}
	return nil
}

func missingDaemons(sockets string, daemons []string) (err error) {
	for _, daemon := range daemons {
		if !strings.Contains(sockets, daemonSockets[daemon]) {
			err = errors.Join(err, fmt.Errorf("%s does not run on the node; install and enable it there", daemon))
		}
	}
	return err
}
