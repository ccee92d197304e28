package fencing

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"time"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

const (
	// requestsPerPass keeps a pass short.
	requestsPerPass = 10
	// requestLifetime is the time after which a request that has left no record in Nova can no longer arrive.
	requestLifetime = 3 * time.Minute
)

// involvesAnotherHost matches the tasks during which a guest may run on another host, or is about to go away.
var involvesAnotherHost = regexp.MustCompile("migrat|resiz|rebuild|shelv|delet|spawn")

// evacuationPlan is what one pass does with the guests of a node.
type evacuationPlan struct {
	guests   map[string]ledger.Evacuation
	requests []openstack.Guest
	// pending says that a request may still take effect, or that more are to come.
	pending bool
}

func (p *Pass) evacuate(ctx context.Context, node *Node) error {
	off, problem, err := p.confirmOff(ctx, node, false)
	if err != nil {
		return err
	}
	if p.Nova == nil {
		return p.setProblem(ctx, node, p.NovaError)
	}
	limited, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	var host openstack.Host
	if err = p.markDown(limited, node); err == nil {
		host, err = p.Nova.Read(limited, node.Name)
	}
	if err != nil {
		return p.setProblem(ctx, node, err.Error())
	}

	// The guests that remain start on the node itself if the node runs again.
	runsAgain := !off && (problem == "" || !node.Unreachable)
	plan := p.planGuests(node, host, off, runsAgain)
	next := node.Record
	next.Guests, next.Problem = plan.guests, problem
	if !plan.pending {
		next.Stage, next.Problem = ledger.Evacuated, ""
		p.Cluster.Event(ctx, "Evacuated", "node "+node.Name+": "+describeGuests(next))
	}
	if err := p.save(ctx, node, next); err != nil {
		return err
	}
	return p.sendRequests(ctx, node, plan.requests)
}

func (p *Pass) planGuests(node *Node, host openstack.Host, off, runsAgain bool) evacuationPlan {
	newest := map[string]openstack.Migration{}
	for _, migration := range host.Migrations {
		if migration.ID > newest[migration.Guest].ID {
			newest[migration.Guest] = migration
		}
	}
	plan := evacuationPlan{guests: maps.Clone(node.Record.Guests)}
	record := func(guest openstack.Guest, left string) {
		if plan.guests == nil {
			plan.guests = map[string]ledger.Evacuation{}
		}
		plan.guests[guest.ID] = ledger.Evacuation{Name: guest.Name, After: newest[guest.ID].ID, Left: left}
	}
	for _, guest := range host.Guests {
		known, isKnown := plan.guests[guest.ID]
		last := newest[guest.ID]
		arrived := isKnown && last.ID > known.After
		blocker := p.evacuationBlocker(node, guest, last)
		switch {
		case known.Left != "":
		case arrived && (last.Failed() || guest.State == "error" && guest.Task == "" && !last.Ended()):
			record(guest, "its evacuation has failed; openstack server show gives the cause")
		case arrived, isKnown && p.Timers.elapsed(guest.ID, p.Uptime) < requestLifetime:
			plan.pending = true
		case blocker != "":
			record(guest, blocker)
		case runsAgain:
			record(guest, "the node was powered on before its turn")
		case off && len(plan.requests) < requestsPerPass:
			record(guest, "")
			delete(p.Timers.running, guest.ID)
			plan.requests, plan.pending = append(plan.requests, guest), true
		default:
			plan.pending = true
		}
	}
	return plan
}

// evacuationBlocker says why a guest must stay, or returns "". last is the guest's newest migration away from the node.
func (p *Pass) evacuationBlocker(node *Node, guest openstack.Guest, last openstack.Migration) string {
	// After any other error, such as that of a live migration, the guest may run on another host.
	foundNoHost := guest.State == "error" && last.Type == "evacuation" && last.Status == "error"
	switch {
	case involvesAnotherHost.MatchString(guest.Task):
		return "it is busy with " + guest.Task
	case guest.State != "active" && guest.State != "stopped" && !foundNoHost:
		return "its state is " + guest.State
	case !guest.OnlyVolumes && node.SharedDisks == "" && !p.RebuildLocalDisks:
		return "its disk is on the node"
	case p.needsDestination(node, guest) && len(p.destinations(node)) == 0:
		return "no other hypervisor that is up has its Ceph pool"
	}
	return ""
}

// needsDestination is true if Nova could choose a host that lacks the guest's Ceph pool. That host would give the guest an empty disk.
func (p *Pass) needsDestination(node *Node, guest openstack.Guest) bool {
	for _, other := range p.Nodes {
		if !guest.OnlyVolumes && node.SharedDisks != "" && other.SharedDisks != node.SharedDisks {
			return true
		}
	}
	return false
}

func (p *Pass) destinations(node *Node) (names []string) {
	for _, other := range p.Nodes {
		if other != node && other.SharedDisks == node.SharedDisks && other.Nova.Up && other.Nova.DisabledReason == "" && !other.Unreachable {
			names = append(names, other.Name)
		}
	}
	return names
}

// sendRequests stops at the first request whose result is unknown. The guests after it are then known not to have been requested.
func (p *Pass) sendRequests(ctx context.Context, node *Node, guests []openstack.Guest) error {
	limited, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	next := node.Record
	next.Guests = maps.Clone(next.Guests)
	for _, guest := range guests {
		entry, destination := next.Guests[guest.ID], ""
		if next.Problem != "" {
			delete(next.Guests, guest.ID)
			continue
		}
		if p.needsDestination(node, guest) {
			// Spread the guests, and try another host after a failure.
			names := p.destinations(node)
			destination = names[int(crc32.ChecksumIEEE(fmt.Append(nil, guest.ID, entry.After))>>1)%len(names)]
		}
		err := p.Nova.Evacuate(limited, guest.ID, destination)
		if _, refused := errors.AsType[*openstack.RefusedError](err); refused {
			entry.Left = err.Error()
			next.Guests[guest.ID] = entry
		} else if err != nil {
			next.Problem = err.Error()
		} else {
			p.Cluster.Event(ctx, "Evacuating", fmt.Sprintf("node %s: guest %s is evacuated", node.Name, guest))
		}
	}
	return p.save(ctx, node, next)
}
