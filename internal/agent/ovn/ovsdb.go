// Package ovn runs OVN's databases and their clients' tunnels.
package ovn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/windlass-operator/windlass/internal/agent/durable"
	"github.com/windlass-operator/windlass/internal/agent/member"
	"github.com/windlass-operator/windlass/internal/agent/ovsrpc"
	"github.com/windlass-operator/windlass/internal/agent/process"
	"github.com/windlass-operator/windlass/internal/client/raft"
)

// These paths must match the chart's mounts and the server's config.
const (
	ovsdbFile    = "/var/lib/ovsdb/cluster.db"
	ovsdbConfig  = "/etc/windlass/config/server.json"
	ovsdbTLS     = "/etc/windlass/tls"
	ovsdbControl = "/tmp/server.ctl"
	ovsdbSocket  = "/tmp/db.sock"
)

// Supervisor runs the server of one member of an OVSDB cluster, and keeps reporting while the server is down.
type Supervisor struct {
	// Schema is a file, and Address is the member's Raft address, such as ssl:north-ovsdb-0.north-ovsdb.cloud.svc.cluster.local:6643.
	Schema, Address string
	// ElectionTimer is in milliseconds.
	ElectionTimer int

	schema struct{ Name, Version string }
	report member.Report[raft.Report]
	// cluster is the id in the database's file, and problem the last failure.
	cluster, problem string
	// converted is true once the database is known to have the image's schema, or a newer one.
	converted bool
}

// Run runs the server whenever the member has a database, until ctx ends.
func (s *Supervisor) Run(ctx context.Context) error {
	text, err := os.ReadFile(s.Schema)
	if err == nil {
		err = json.Unmarshal(text, &s.schema)
	}
	if err != nil {
		return err
	}
	// The report has no state until the first attempt has inspected the volume.
	go member.ServeHealth(func(string) bool { return s.report.Get().Connected() })
	go s.report.Serve(ovsdbTLS)
	go s.serveMetrics()
	go dropDistrustedClients(ctx)
	process.Every(ctx, process.PollInterval/2, func() {
		if s.setProblem(s.attempt(ctx)); s.problem != "" && ctx.Err() == nil {
			s.publish(raft.Report{State: s.report.Get().State})
			time.Sleep(2 * time.Second)
		}
	})
	return nil
}

func (s *Supervisor) publish(report raft.Report) {
	report.Cluster, report.Problem = s.cluster, s.problem
	s.report.Set(report)
}

func (s *Supervisor) setProblem(err error) {
	if err == nil {
		s.problem = ""
	} else if err.Error() != s.problem {
		s.problem = err.Error()
		slog.Error("a step has failed", "error", err)
	}
}

func (s *Supervisor) attempt(ctx context.Context) (err error) {
	order := raft.ParseOrder(member.Order())
	if _, err := os.Stat(ovsdbFile); errors.Is(err, fs.ErrNotExist) {
		s.cluster = ""
		s.publish(raft.Report{State: raft.Empty})
		return s.foundOrJoin(ctx, order)
	}
	// An unreadable file must not be reported as empty.
	s.cluster, err = process.Output(ctx, "ovsdb-tool", "db-cid", ovsdbFile)
	s.publish(raft.Report{State: raft.Apart})
	switch {
	case err != nil:
		return err
	case order.Verb == raft.Refound && order.Cluster == s.cluster:
		return s.recreateCluster(ctx)
	}
	defer s.publish(raft.Report{State: raft.Apart})
	return s.serve(ctx)
}

func (s *Supervisor) foundOrJoin(ctx context.Context, order raft.Order) error {
	switch order.Verb {
	case raft.Found:
		return s.create(ctx, "create-cluster", s.Schema, s.Address)
	case raft.Join:
		return s.create(ctx, "join-cluster", slices.Concat([]string{"--cid=" + order.Cluster, s.schema.Name, s.Address}, raftPeers(s.Address))...)
	default:
		return nil
	}
}

// raftPeers lists the addresses that the other members can have.
func raftPeers(own string) (peers []string) {
	pod, domain, _ := strings.Cut(own, ".")
	for ordinal := range raft.MaxMembers {
		if peer := fmt.Sprintf("%s%d.%s", pod[:strings.LastIndex(pod, "-")+1], ordinal, domain); peer != own {
			peers = append(peers, peer)
		}
	}
	return peers
}

// create writes the database under a temporary name, so that an existing file is always complete.
func (s *Supervisor) create(ctx context.Context, verb string, args ...string) error {
	const draft = ovsdbFile + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	slog.Info("making the database", "by", verb)
	if _, err := process.Output(ctx, append([]string{"ovsdb-tool", verb, draft}, args...)...); err != nil {
		return err
	}
	return durable.Rename(draft, ovsdbFile)
}

// recreateCluster makes a one-member cluster from this member's data, and keeps the old cluster's file.
func (s *Supervisor) recreateCluster(ctx context.Context) error {
	const content = ovsdbFile + ".standalone"
	kept := ovsdbFile + "." + s.cluster
	if err := errors.Join(os.RemoveAll(content), os.RemoveAll(kept), os.Link(ovsdbFile, kept)); err != nil {
		return err
	}
	if _, err := process.Output(ctx, "ovsdb-tool", "cluster-to-standalone", content, ovsdbFile); err != nil {
		return err
	}
	return errors.Join(s.create(ctx, "create-cluster", content, s.Address), os.Remove(content))
}

// ovsdbCommand first copies the config, because the server opens the file for writing.
func ovsdbCommand() ([]string, error) {
	const writable = "/tmp/server.json"
	config, err := os.ReadFile(ovsdbConfig)
	return []string{
		"ovsdb-server", "-vsyslog:off", "--config-file=" + writable, "--unixctl=" + ovsdbControl,
		"--private-key=" + ovsdbTLS + "/tls.key", "--certificate=" + ovsdbTLS + "/tls.crt", "--ca-cert=" + ovsdbTLS + "/ca.crt",
	}, errors.Join(err, os.WriteFile(writable, config, 0o600))
}

// RunRelay runs a server that has no database of its own.
func RunRelay(ctx context.Context) error {
	command, err := ovsdbCommand()
	if err != nil {
		return err
	}
	go dropDistrustedClients(ctx)
	return process.Run(ctx, command)
}

// serve runs the server until the server exits, ctx ends, or the database file must be replaced.
func (s *Supervisor) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command, err := ovsdbCommand()
	if err != nil {
		return err
	}
	server := process.Attached(ctx, command...)
	// On a signal, a leader would exit without handing over, and the others would wait out the election timer.
	server.Cancel = func() error { return ovsrpc.CallSocket(ovsdbControl, nil, "exit") }
	server.WaitDelay = 30 * time.Second
	if err := server.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	for {
		select {
		case err := <-ended:
			if ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("its server has ended (%w); see its log", err)
		case <-time.After(process.PollInterval / 2):
		}
		if order := raft.ParseOrder(member.Order()); order.Verb == raft.Refound && order.Cluster == s.cluster {
			stop()
		} else {
			s.poll(ctx, order)
		}
	}
}

// poll reports the server's status and, on the leader, carries out the order.
func (s *Supervisor) poll(ctx context.Context, order raft.Order) {
	var status string
	if err := ovsrpc.CallSocket(ovsdbControl, &status, "cluster/status", s.schema.Name); err != nil {
		s.publish(raft.Report{State: raft.Apart})
		return
	}
	report := raft.ParseStatus(status)
	var err error
	if report.State == raft.Leading {
		if report.OldSchema, err = s.oldSchema(); err == nil {
			err = s.executeAsLeader(ctx, order, report)
		}
	}
	s.setProblem(err)
	s.publish(report)
}

func (s *Supervisor) oldSchema() (bool, error) {
	if s.converted {
		return false, nil
	}
	var live struct{ Version string }
	if err := ovsrpc.CallSocket(ovsdbSocket, &live, "get_schema", s.schema.Name); err != nil {
		return true, err
	}
	s.converted = slices.Compare(versionParts(live.Version), versionParts(s.schema.Version)) >= 0
	return !s.converted, nil
}

func versionParts(version string) (parts []int) {
	for text := range strings.SplitSeq(version, ".") {
		part, _ := strconv.Atoi(text)
		parts = append(parts, part)
	}
	return parts
}

func (s *Supervisor) executeAsLeader(ctx context.Context, order raft.Order, report raft.Report) (err error) {
	isMember := slices.Contains(slices.Collect(maps.Values(report.Servers)), order.Server)
	switch sameCluster := order.Cluster == s.cluster; {
	case sameCluster && order.Verb == raft.Remove && isMember:
		err = ovsrpc.CallSocket(ovsdbControl, nil, "cluster/kick", s.schema.Name, order.Server)
	case sameCluster && order.Verb == raft.Convert && report.OldSchema:
		_, err = process.Output(ctx, "ovsdb-client", "--timeout=600", "convert", "unix:"+ovsdbSocket, s.Schema)
	case report.ElectionTimer != s.ElectionTimer:
		// The server lets the timer at most double in one step.
		err = ovsrpc.CallSocket(ovsdbControl, nil, "cluster/change-election-timer", s.schema.Name, strconv.Itoa(min(s.ElectionTimer, 2*report.ElectionTimer)))
	}
	return err
}
