package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/cli/wait"
	"github.com/windlass-operator/windlass/internal/controller/nodes"
	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

func newNodesFence() *cobra.Command {
	command := &cobra.Command{
		Use:   "fence NODE",
		Short: "Power a hypervisor off, and start its guests on other nodes",
		Long: `Power a hypervisor off through its BMC, confirm that, and start its guests on other nodes.
If the node has no BMC, or the BMC does not answer, cut the node's power yourself and add --powered-off.
Guests whose disks are on the node are left there. The exit code is 1 if any guest is left.`,
		Example: `  windlass nodes fence node7 -n openstack
  windlass nodes fence node7 -n openstack --powered-off`,
		Args: cobra.ExactArgs(1),
	}
	target, flags := addCloudFlags(command), command.Flags()
	poweredOff := flags.Bool("powered-off", false, "you have made sure that the node is off, and its BMC is not asked")
	yes := flags.Bool("yes", false, "do not ask")
	timeout := flags.Duration("timeout", 0, "give up waiting after this time (default never)")
	command.RunE = func(command *cobra.Command, args []string) error {
		node, err := target.openHypervisor(command.Context(), args[0])
		if err != nil {
			return err
		}
		harm, suffix := "Fencing cuts the power of node %s, which stops everything that runs on it.", ""
		if *poweredOff {
			harm, suffix = "If node %s is not off, its guests will run twice and destroy the data on their disks.", annotation.PoweredOff
		}
		if !*yes {
			printLine(command.OutOrStdout(), harm, args[0])
			if err := confirm(command, args[0]); err != nil {
				return fmt.Errorf("the node was not fenced: %w", err)
			}
		}
		ctx, cancel := withTimeout(command.Context(), *timeout)
		defer cancel()
		return node.fence(ctx, command, newRequestValue()+suffix)
	}
	return command
}

func newNodesUnfence() *cobra.Command {
	command := &cobra.Command{
		Use:     "unfence NODE",
		Short:   "Let a fenced hypervisor take guests again, or cancel a fencing that waits for its BMC",
		Example: "  windlass nodes unfence node7 -n openstack",
		Args:    cobra.ExactArgs(1),
	}
	target := addCloudFlags(command)
	timeout := command.Flags().Duration("timeout", 0, "give up waiting after this time (default never)")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, cancel := withTimeout(command.Context(), *timeout)
		defer cancel()
		node, err := target.openHypervisor(ctx, args[0])
		if err != nil {
			return err
		}
		value := newRequestValue()
		err = node.request(ctx, annotation.Unfence, value, func(record ledger.Fence) (bool, error) {
			return record.UnfenceRequest == value, refusalOf(record, record.UnfenceRequest == value)
		})
		if err == nil {
			printLine(command.OutOrStdout(), "Node %s is not fenced.", args[0])
		}
		return err
	}
	return command
}

func newRequestValue() string { return time.Now().UTC().Format(time.RFC3339) + "-" + rand.Text()[:6] }

func refusalOf(record ledger.Fence, taken bool) error {
	if taken && record.Refusal != "" {
		return errors.New("refused: " + record.Refusal)
	}
	return nil
}

// hypervisor is the resource of a node with guests.
type hypervisor struct {
	*cloud
	resource *object.Object
}

func (f *cloudFlags) openHypervisor(ctx context.Context, name string) (hypervisor, error) {
	c, err := f.open([]string{nodes.HypervisorKind, name})
	if err != nil {
		return hypervisor{}, err
	}
	resource := &object.Object{}
	resource.SetGroupVersionKind(c.kind.GVK())
	found, err := c.store().Get(ctx, name, resource)
	if err == nil && !found {
		err = fmt.Errorf("node %s is no hypervisor in namespace %s", name, c.namespace)
	}
	return hypervisor{c, resource}, err
}

func (h hypervisor) fence(ctx context.Context, command *cobra.Command, value string) error {
	var shown string
	return h.request(ctx, annotation.Fence, value, func(record ledger.Fence) (bool, error) {
		if taken := record.FenceRequest == value; !taken || record.Refusal != "" {
			return false, refusalOf(record, taken)
		}
		switch left := fencing.LeftGuests(record); record.Stage {
		case "":
			return false, errors.New("the fencing was cancelled, and no guest was evacuated")
		case ledger.Evacuated, ledger.Returned:
			printLine(command.OutOrStdout(), "Node %s is fenced, and %d of %d guests were evacuated.", h.name, len(record.Guests)-len(left), len(record.Guests))
			for _, line := range left {
				printLine(command.OutOrStdout(), "  %s", line)
			}
			if len(left) > 0 {
				return false, errReported
			}
			return true, nil
		default:
			if message := fencing.Describe(h.name, record).Message; message != shown {
				shown = message
				printLine(command.OutOrStdout(), "node %s: %s", h.name, message)
			}
			return false, nil
		}
	})
}

// request sets an annotation, and calls done with each version of the node's record.
func (h hypervisor) request(ctx context.Context, name, value string, done func(ledger.Fence) (bool, error)) error {
	patch := client.MergeFrom(h.resource.DeepCopy())
	object.Annotate(h.resource, name, value)
	if err := h.client.Patch(ctx, h.resource, patch); err != nil {
		return fmt.Errorf("annotate %s: %w", object.KeyOf(h.resource), err)
	}
	parent := object.AsParent(h.resource)
	query := wait.Query{Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Namespace: h.namespace, Labels: labels.Set(parent.Labels()).String()}
	err := wait.Until(ctx, h.client, []wait.Query{query}, func([]*object.Object) (bool, error) {
		stored, err := ledger.Load(ctx, h.store(), parent)
		if err != nil {
			return false, err
		}
		return done(stored.Fence)
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; the request stays in force, and windlass status shows how far it has come", stopReason(ctx))
	}
	return err
}
