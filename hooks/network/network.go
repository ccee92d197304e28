// Package network makes a server's NetworkPolicy admit the server's clients: the resource that it is nested in, and each resource
// that has a login on it.
//
// The server has the only policy. A policy isolates the pods that it selects, so a policy from one client would shut out every
// client that is paused or not reconciled yet.
package network

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// admitsNamespace is the value of annotation.Clients that admits the whole namespace if a client is unknown.
const admitsNamespace = "namespace"

func declared(objects object.Set) []*object.Object {
	return objects.Annotated("NetworkPolicy", annotation.Clients)
}

// Gather finds the clients of each policy.
func Gather(ctx context.Context, env *hooks.Env, objects object.Set, snapshot *hooks.Snapshot) error {
	for _, policy := range declared(objects) {
		// The output of plain Helm comes without its resource.
		if env.Resource == nil {
			snapshot.Clients[object.KeyOf(policy)] = []object.Parent{{}}
			continue
		}
		logins, err := listLogins(ctx, env, policy)
		if err != nil {
			return fmt.Errorf("list the logins for %s: %w", object.KeyOf(policy), err)
		}
		snapshot.Clients[object.KeyOf(policy)] = clientsOf(policy, env.Resource, logins)
	}
	return nil
}

// PostRender writes the clients into the policies, and drops those that no node needs.
func PostRender(out *hooks.Output, snapshot *hooks.Snapshot) error {
	for _, policy := range out.Objects.Annotated("NetworkPolicy", annotation.WhileOnNodes) {
		if !slices.Contains(snapshot.OnNodes, object.Annotation(policy, annotation.WhileOnNodes)) {
			delete(out.Objects, object.KeyOf(policy))
		}
	}
	for _, policy := range declared(out.Objects) {
		if err := admit(policy, snapshot.Clients[object.KeyOf(policy)]); err != nil {
			return err
		}
	}
	return nil
}

// AdmitLogins does the hook's work on a server's objects where there is no cluster, for the logins among candidates.
func AdmitLogins(server *object.Object, objects object.Set, candidates []*object.Object) error {
	for _, policy := range declared(objects) {
		if err := admit(policy, clientsOf(policy, server, candidates)); err != nil {
			return err
		}
	}
	return nil
}

// loginKind returns the kind of the logins on a policy's server, and the field of their spec that names the server.
func loginKind(policy *object.Object) (kind, field string) {
	kind, field, _ = strings.Cut(object.Annotation(policy, annotation.LoginKind), ".")
	return kind, field
}

// nodeClients maps the plural of each per-node kind in annotation.NodeClients to its service's login, as SERVICE/COMPONENT.
func nodeClients(policy *object.Object) map[string]string {
	logins := map[string]string{}
	for _, item := range object.AnnotationList(policy, annotation.NodeClients) {
		nodes, login, _ := strings.Cut(item, "=")
		logins[nodes] = login
	}
	return logins
}

func listLogins(ctx context.Context, env *hooks.Env, policy *object.Object) ([]*object.Object, error) {
	kind, _ := loginKind(policy)
	if kind == "" {
		return nil, nil
	}
	version := env.Resource.GroupVersionKind().GroupVersion()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(version.WithKind(kind + "List"))
	var err error
	if env.Watch != nil {
		err = env.Watch.ListAndWatch(ctx, version.WithKind(kind), object.ExceptParents(slices.Collect(maps.Keys(nodeClients(policy)))), list)
	} else {
		err = env.Store.List(ctx, nil, list)
	}
	if err != nil && !store.IsKindNotServed(err) {
		return nil, err
	}
	var logins []*object.Object
	for i := range list.Items {
		logins = append(logins, &list.Items[i])
	}
	return logins, nil
}

// clientsOf returns the resources whose pods connect to a server, sorted. A Parent with only a plural stands for all resources
// of a per-node kind, and a zero Parent for unknown clients.
func clientsOf(policy, server *object.Object, candidates []*object.Object) (clients []object.Parent) {
	kind, field := loginKind(policy)
	ofNodes := nodeClients(policy)
	for _, login := range candidates {
		if ofNodes[object.ParentOf(login).Plural] != "" {
			continue
		}
		name, _, _ := unstructured.NestedString(login.Object, "spec", field, "name")
		if login.GetKind() != kind || name != server.GetName() || login.GetNamespace() != server.GetNamespace() {
			continue
		}
		clients = append(clients, object.ParentOf(login))
		for nodes, admitting := range ofNodes {
			if admitting == object.ParentOf(login).Plural+"/"+object.Label(login, object.ComponentLabel) {
				clients = append(clients, object.Parent{Plural: nodes})
			}
		}
	}
	if object.IsNested(server) {
		clients = append(clients, object.ParentOf(server))
	} else if len(clients) == 0 {
		clients = append(clients, object.Parent{})
	}
	slices.SortFunc(clients, func(a, b object.Parent) int { return strings.Compare(a.String()+a.Group, b.String()+b.Group) })
	return slices.Compact(clients)
}

// peersOf returns the peers that stand for the clients. The result is nil to admit every source.
func peersOf(policy *object.Object, clients []object.Parent) []networkingv1.NetworkPolicyPeer {
	pods := func(labels map[string]string) networkingv1.NetworkPolicyPeer {
		return networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{MatchLabels: labels}}
	}
	peers := []networkingv1.NetworkPolicyPeer{pods(object.ParentOf(policy).Labels())}
	for _, client := range clients {
		switch {
		case slices.Contains(object.AnnotationList(policy, annotation.HostNetworkClients), client.Plural):
			// No peer matches the host's network on every CNI: Cilium's ipBlock leaves out the nodes, and an overlay shows
			// the address of its tunnel.
			return nil
		case client.Name != "":
			peers = append(peers, pods(client.Labels()))
		case client.Plural != "":
			peers = append(peers, pods(map[string]string{object.ParentPluralLabel: client.Plural}))
		case object.Annotation(policy, annotation.Clients) == admitsNamespace:
			peers = append(peers, pods(nil))
		}
	}
	return peers
}

// admit replaces the peers of a policy's last rule.
func admit(policy *object.Object, clients []object.Parent) error {
	typed, err := object.As[networkingv1.NetworkPolicy](policy)
	if err != nil {
		return err
	}
	rules := typed.Spec.Ingress
	if len(rules) == 0 {
		return fmt.Errorf("%s has the annotation %s, but no ingress rule", object.KeyOf(policy), annotation.Clients)
	}
	rules[len(rules)-1].From = peersOf(policy, clients)
	policy.Object["spec"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&typed.Spec)
	return err
}
