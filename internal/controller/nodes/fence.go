package nodes

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/gateway"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/client/bmc"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/secretvalue"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

var operatorStart = time.Now()

// BMCDialer returns the client of a BMC.
type BMCDialer func(address string, login bmc.Login) (bmc.Client, error)

// fenceNodes runs one pass of package fencing. It comes before planNodes, which takes the updated ledgers.
func (r *setReconcile) fenceNodes(ctx context.Context) (err error) {
	if !r.isFull {
		return nil
	}
	if r.set.Fencing == nil {
		r.memory.forgetFencing(r.Resource.GetNamespace())
		return nil
	}
	r.memory.fenced, r.memory.spareWarnings = map[string]fencing.Status{}, nil
	pass := fencing.Pass{
		Fencing: *r.set.Fencing, Cluster: fencingCluster{r}, Nova: r.own.evacuator, NovaError: r.own.serviceError,
		Timers: &r.memory.timers, Now: r.Now, Uptime: time.Since(operatorStart),
	}
	if pass.Nova == nil && pass.NovaError == "" {
		return nil
	}
	// Without its spare node, an evacuation may find no host.
	if err := r.keepSpares(ctx); err != nil {
		pass.Nova, pass.NovaError = nil, "a spare node cannot be enabled: "+err.Error()
	}
	nodes, _ := r.own.Nodes(r.set, r.all)
	for _, node := range nodes {
		if r.own.Resources[node.Name] != nil && r.own.Ledgers[node.Name] != nil && !r.own.Ledgers[node.Name].Unreadable {
			pass.Nodes = append(pass.Nodes, r.fencingNode(node))
		}
	}
	if r.memory.fenced, err = pass.Run(ctx); err != nil {
		return err
	}
	for _, node := range pass.Nodes {
		r.own.Ledgers[node.Name].Fence = node.Record
		switch state := r.memory.fenced[node.Name].State; {
		case state == fencing.InProgress:
			r.scheduleFull(shortPoll)
		case state == fencing.Blocked, node.Record.Problem != "", node.Unreachable && !node.Exempt && state != fencing.Fenced:
			r.scheduleFull(time.Duration(r.set.Fencing.Manager.IntervalSeconds) * time.Second)
		}
	}
	setFencingMetrics(r.Resource.GetNamespace(), r.memory.fenced)
	return nil
}

func (r *setReconcile) fencingNode(node nodespec.Node) *fencing.Node {
	resource, member := r.own.Resources[node.Name], r.own.member(node.Name)
	_, exists := r.all[node.Name]
	found := &fencing.Node{
		Name: node.Name, Record: r.own.Ledgers[node.Name].Fence, Unreachable: node.Unreachable || !exists, Nova: r.own.reports[node.Name],
		Exempt: node.Skipped || !exists || member.Drain == disruption.Drained, AvailableSince: availableSince(resource),
		SharedDisks:  sharedDisks(resource),
		FenceRequest: object.Annotation(resource, annotation.Fence), UnfenceRequest: object.Annotation(resource, annotation.Unfence),
	}
	for _, other := range r.others {
		if other.Kind.Name == gateway.Kind {
			found.SilentInOVN = other.reports[node.Name].Silent
		}
	}
	return found
}

// sharedDisks returns fencing.Node.SharedDisks. An option that it overlooks makes the disks count as local, so that they stay.
func sharedDisks(resource *object.Object) string {
	value := func(path ...string) any {
		found, _, _ := unstructured.NestedFieldNoCopy(resource.Object, append([]string{"spec"}, path...)...)
		return found
	}
	if value("novaComputeConfig", "libvirt", "images_type") != "rbd" {
		return ""
	}
	return object.Digest(value("novaComputeConfig", "libvirt", "images_rbd_pool"), value("volumeBackends", "ceph", "cephConfig"))
}

// isEvacuated reports whether a node has been fenced and is not back. No NodeSet waits for such a node.
func (r *setReconcile) isEvacuated(node string) bool {
	evacuated := r.own.fenceOf(node).Stage == ledger.Evacuated
	for _, other := range r.others {
		evacuated = evacuated || other.fenceOf(node).Stage == ledger.Evacuated
	}
	return evacuated
}

// annotateFencing tells a node's resource its status, and removes the requests that the ledger has.
func (r *setReconcile) annotateFencing(resource *object.Object) {
	record := r.own.fenceOf(resource.GetName())
	object.Annotate(resource, annotation.Fencing, r.memory.fenced[resource.GetName()].Message)
	for name, taken := range map[string]string{annotation.Fence: record.FenceRequest, annotation.Unfence: record.UnfenceRequest} {
		if object.Annotation(resource, name) == taken {
			object.Annotate(resource, name, "")
		}
	}
}

// fencingCluster implements fencing.Cluster.
type fencingCluster struct{ *setReconcile }

func (c fencingCluster) Save(ctx context.Context, node string, before, after ledger.Fence) error {
	stored, err := ledger.Load(ctx, c.Store, object.AsParent(c.own.Resources[node]))
	if err != nil {
		return err
	}
	if !stored.Found || !reflect.DeepEqual(stored.Fence, before) {
		return fmt.Errorf("the ledger of node %s has changed during its fencing", node)
	}
	stored.Fence = after
	return stored.Save(ctx, c.Store)
}

// BlockCompute creates or deletes a ConfigMap that nova-compute's pod mounts. After a boot, the kubelet reads the ConfigMap
// before it starts the pod.
func (c fencingCluster) BlockCompute(ctx context.Context, node string, blocked bool) error {
	mark := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "nova-fence-" + node, OwnerReferences: object.OwnedBy(c.own.Resources[node])},
		Data:       map[string]string{"fenced": "true"},
	}
	switch found, err := c.Store.Get(ctx, mark.Name, mark); {
	case err != nil || found == blocked:
		return err
	case blocked:
		return c.Store.Save(ctx, mark)
	}
	return client.IgnoreNotFound(c.Client.Delete(ctx, mark))
}

func (c fencingCluster) OpenBMC(ctx context.Context, named nodespec.BMC) (bmc.Client, error) {
	var secret corev1.Secret
	found, err := c.Store.Get(ctx, named.SecretName, &secret)
	if err != nil {
		return nil, err
	}
	user := strings.TrimSpace(string(secret.Data["username"]))
	password, valid := secretvalue.Password(string(secret.Data["password"]))
	switch {
	case !found:
		return nil, fmt.Errorf("there is no Secret %s", named.SecretName)
	case user == "" || !valid:
		return nil, fmt.Errorf("the keys username and password of Secret %s must each have one line", named.SecretName)
	}
	opened, err := c.BMCs(named.Address, bmc.Login{User: user, Password: password, CA: secret.Data["ca.crt"]})
	if err != nil {
		return nil, fmt.Errorf("%w in Secret %s", err, named.SecretName)
	}
	return opened, nil
}

func (c fencingCluster) Event(ctx context.Context, reason, message string) {
	c.RecordEvent(ctx, reason, "%s", message)
}
