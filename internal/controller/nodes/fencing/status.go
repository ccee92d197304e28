package fencing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// State is the label state of the metric windlass_hypervisor_fencing.
type State string

// The states.
const (
	// Lost says that the node is fenced soon.
	Lost State = "lost"
	// Blocked says that the guests of a lost node are not recovered unless something changes.
	Blocked    State = "blocked"
	InProgress State = "fencing"
	// Fenced lasts until a person unfences the node.
	Fenced State = "fenced"
)

// Status is how far the fencing of a node has come.
type Status struct {
	State   State
	Message string
	// GuestsLeft counts the guests that are down because they were not evacuated.
	GuestsLeft int
}

// statusOf returns waiting, unless that is zero and the node's record has a stage.
func statusOf(node *Node, waiting Status) Status {
	if waiting.State != "" {
		return waiting
	}
	return Describe(node.Name, node.Record)
}

// Describe returns the status that follows from a node's record. It is zero for a node that is not fenced.
func Describe(node string, record ledger.Fence) Status {
	switch stage, problem := record.Stage, record.Problem; {
	case stage == ledger.PoweringOff && problem != "":
		return Status{State: Blocked, Message: "nothing is evacuated, because it is not confirmed off: " + problem}
	case stage == ledger.PoweringOff:
		return Status{State: InProgress, Message: "it is being powered off"}
	case stage == ledger.Evacuating && problem != "":
		return Status{State: Blocked, Message: "its evacuation waits: " + problem}
	case stage == ledger.Evacuating:
		return Status{State: InProgress, Message: "it is off, and its guests are being evacuated"}
	case stage == ledger.Evacuated && problem != "":
		return Status{State: Fenced, Message: "it is back, but " + problem}
	case stage == ledger.Evacuated:
		return Status{State: Fenced, Message: "it is fenced: " + describeGuests(record), GuestsLeft: len(LeftGuests(record))}
	case stage == ledger.Returned:
		return Status{State: Fenced, Message: "it is back after its fencing, and takes no guests until you run: windlass nodes unfence " + node}
	}
	return Status{}
}

// LeftGuests has a line for each guest that was not evacuated.
func LeftGuests(record ledger.Fence) (lines []string) {
	for _, id := range slices.Sorted(maps.Keys(record.Guests)) {
		if guest := record.Guests[id]; guest.Left != "" {
			lines = append(lines, fmt.Sprintf("guest %s (%q) is left, as %s", id, guest.Name, guest.Left))
		}
	}
	return lines
}

func describeGuests(record ledger.Fence) string {
	left := LeftGuests(record)
	text := fmt.Sprintf("%d of %d guests were evacuated", len(record.Guests)-len(left), len(record.Guests))
	if len(left) > 0 {
		text += "; " + nodespec.JoinTruncated(left, "; ")
	}
	return text
}
