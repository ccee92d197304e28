package fencing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

const (
	// requestsPerPass keeps a pass short.
	requestsPerPass = 10
	// requestLifetime is the time after which a request that has left no record in Nova can no longer arrive.
	requestLifetime = 3 * time.Minute
	// overdueAfter is the time after which the status names an evacuation that has not ended.
	overdueAfter = 10 * time.Minute
	// mostDestinations is the number of hosts that are tried for a guest, if Nova may not choose.
	mostDestinations = 20
)

// involvesAnotherHost matches the tasks during which a guest may run on another host, or is about to go away.
var involvesAnotherHost = regexp.MustCompile("migrat|resiz|rebuild|shelv|delet|spawn")

// evacuationPlan is what one pass does with the guests of a node.
type evacuationPlan struct {
	guests   map[string]ledger.Evacuation
	requests []openstack.Guest
	// pending says that a request may still take effect, or that more are to come.
	pending bool
	// overdue names a guest whose evacuation takes too long.
	overdue string
}

func (p *Pass) evacuate(ctx context.Context, node *Node) error {
	found, err := p.readPower(ctx, node)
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

	plan := p.planGuests(node, host, found)
	next := node.Record
	next.Guests, next.Problem = plan.guests, cmp.Or(found.problem, plan.overdue)
	if !plan.pending {
		next.Stage, next.Problem = ledger.Evacuated, ""
		p.Cluster.Event(ctx, "Evacuated", "node "+node.Name+": "+describeGuests(next))
	}
	if err := p.save(ctx, node, next); err != nil {
		return err
	}
	return p.sendRequests(ctx, node, plan.requests)
}

func (p *Pass) planGuests(node *Node, host openstack.Host, found power) evacuationPlan {
	// The guests that remain start on the node itself if the node runs again.
	runsAgain := !node.Unreachable || !found.off && found.problem == ""
	newest := map[string]openstack.Migration{}
	for _, migration := range host.Migrations {
		if migration.ID > newest[migration.Guest].ID {
			newest[migration.Guest] = migration
		}
	}
	plan := evacuationPlan{guests: maps.Clone(node.Record.Guests)}
	if plan.guests == nil && len(host.Guests) > 0 {
		plan.guests = map[string]ledger.Evacuation{}
	}
	for _, guest := range host.Guests {
		known, isKnown := plan.guests[guest.ID]
		last := newest[guest.ID]
		leave := func(why string) { plan.guests[guest.ID] = ledger.Evacuation{Name: guest.Name, Left: why} }
		arrived := isKnown && last.ID > known.After
		failed := arrived && (last.Failed() || guest.State == "error" && guest.Task == "" && !last.Ended())
		destination := p.nextDestination(node, guest, known.Destinations)
		switch blocker := p.evacuationBlocker(node, guest, last); {
		case known.Left != "":
		case failed && (blocker != "" || destination == "" || runsAgain):
			leave("its evacuation has failed; openstack server show gives the cause")
		case arrived && !failed:
			if plan.pending = true; p.Timers.elapsed(guest.ID, p.Uptime) > overdueAfter {
				plan.overdue = fmt.Sprintf("Nova has not finished the evacuation of guest %s", guest)
			}
		case isKnown && !arrived && p.Timers.elapsed(guest.ID, p.Uptime) < requestLifetime:
			plan.pending = true
		case blocker != "":
			leave(blocker)
		case runsAgain:
			leave("the node was powered on again")
		case p.needsDestination(node, guest) && destination == "":
			leave("no other hypervisor that is up has its Ceph pool")
		case found.off && len(plan.requests) < requestsPerPass:
			entry := ledger.Evacuation{Name: guest.Name, After: last.ID}
			if destination != "" {
				entry.Destinations = append(slices.Clone(known.Destinations), destination)
			}
			delete(p.Timers.running, guest.ID)
			plan.guests[guest.ID], plan.requests, plan.pending = entry, append(plan.requests, guest), true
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

// nextDestination returns "" if Nova is to choose, or if no host is left to try. The guest's ID spreads the guests over the hosts.
func (p *Pass) nextDestination(node *Node, guest openstack.Guest, tried []string) string {
	if !p.needsDestination(node, guest) || len(tried) >= mostDestinations {
		return ""
	}
	var names []string
	for _, other := range p.Nodes {
		takesGuests := other.Nova.Up && other.Nova.DisabledReason == "" && !other.Unreachable
		if takesGuests && other != node && other.SharedDisks == node.SharedDisks && !slices.Contains(tried, other.Name) {
			names = append(names, other.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return names[int(crc32.ChecksumIEEE([]byte(guest.ID))>>1)%len(names)]
}

// sendRequests stops at the first request whose result is unknown. The guests after it are then known not to have been requested.
func (p *Pass) sendRequests(ctx context.Context, node *Node, guests []openstack.Guest) error {
	limited, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	next := node.Record
	next.Guests = maps.Clone(next.Guests)
	for i, guest := range guests {
		var destination string
		if chosen := next.Guests[guest.ID].Destinations; len(chosen) > 0 {
			destination = chosen[len(chosen)-1]
		}
		err := p.Nova.Evacuate(limited, guest.ID, destination)
		if err == nil {
			p.Cluster.Event(ctx, "Evacuating", fmt.Sprintf("node %s: Nova is asked to evacuate guest %s", node.Name, guest))
			continue
		}
		if _, refused := errors.AsType[*openstack.RefusedError](err); refused {
			next.Guests[guest.ID] = ledger.Evacuation{Name: guest.Name, Left: err.Error()}
			continue
		}
		next.Problem = err.Error()
		for _, unsent := range guests[i+1:] {
			delete(next.Guests, unsent.ID)
		}
		break
	}
	return p.save(ctx, node, next)
}
