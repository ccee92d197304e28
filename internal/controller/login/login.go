// Package login reconciles MySQLUsers and AMQPUsers, which are accounts in MariaDB and RabbitMQ. A Driver talks to the server.
package login

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/windlass-operator/windlass/hooks/credentials"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/client/broker"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Driver changes the logins of one kind of server.
type Driver interface {
	// ensure creates or updates a login. The findings name the parts of the spec that the server rejects.
	ensure(ctx context.Context, access Access, wanted *spec, password string) (finding.List, error)
	drop(ctx context.Context, access Access, user string) error
	// reserved reports whether a login belongs to the server or to windlass.
	reserved(user string) bool
	// unreachable reports whether err means that no server answered.
	unreachable(err error) bool
}

type admin[Login any] interface {
	EnsureLogin(ctx context.Context, login Login) error
	DropLogin(ctx context.Context, user string) error
	Close() error
}

// Logic is the controller.Logic of a kind in Servers.
type Logic struct {
	Kind   *catalog.Kind
	Driver Driver
}

// spec has the defaulted fields of both user kinds.
type spec struct {
	User                 string `json:"user"`
	PasswordSecretKeyRef struct {
		Name string `json:"name"`
		Key  string `json:"key"`
	} `json:"passwordSecretKeyRef"`
	Database           string              `json:"database"`
	DatabasePrivileges []string            `json:"databasePrivileges"`
	GlobalPrivileges   []string            `json:"globalPrivileges"`
	VirtualHost        string              `json:"virtualHost"`
	ExpiringQueues     []string            `json:"expiringQueues"`
	Permissions        *broker.Permissions `json:"permissions"`
	// These fields are exported because the unstructured converter cannot skip unexported fields.
	Server          string `json:"-"`
	KeepOldPassword bool   `json:"-"`
}

func (s *spec) login() string { return s.Server + "/" + s.User }

type reconciliation struct {
	Logic
	*controller.Reconciliation
	spec     *spec
	password string
}

// Converge implements controller.Logic.
func (l Logic) Converge(ctx context.Context, common *controller.Reconciliation) (outcome.Outcome, error) {
	r := &reconciliation{Logic: l, Reconciliation: common}
	result, err := controller.Run(ctx,
		r.checkSpec, r.readPassword, r.dropOldLogin, controller.Always(r.claimLogin), controller.Always(r.keepOldPassword), r.ensureLogin)
	// An existing login keeps working while the operator cannot check it.
	unchanged := status.Of(r.Resource).ObservedGeneration == r.Resource.GetGeneration()
	r.Report.Available = (result.IsDone() && err == nil) || (r.Report.Available && unchanged)
	if result.IsDone() && err == nil {
		r.Report.PasswordRevision = object.Annotation(r.Resource, annotation.PasswordRevision)
	}
	return result, err
}

// Finalize implements controller.Logic.
func (l Logic) Finalize(ctx context.Context, common *controller.Reconciliation) (outcome.Outcome, error) {
	r := &reconciliation{Logic: l, Reconciliation: common}
	if !controllerutil.ContainsFinalizer(r.Resource, annotation.DropLoginFinalizer) {
		return outcome.Done(), nil
	}
	return controller.Run(ctx, r.dropOldLogin, controller.Always(func(ctx context.Context) error {
		controllerutil.RemoveFinalizer(r.Resource, annotation.DropLoginFinalizer)
		return r.Store.Save(ctx, r.Resource)
	}))
}

// Check returns the findings that a reconcile would report before it contacts the server. Check writes nothing.
func (l Logic) Check(ctx context.Context, from *store.Cluster, resource *object.Object) (finding.List, error) {
	return (&reconciliation{Logic: l, Reconciliation: &controller.Reconciliation{Resource: resource, Store: from}}).findings(ctx)
}

// Taken is the error for a resource that asks for another resource's login.
func Taken(kind, holder string) finding.Finding {
	return finding.Errorf(finding.Dotted("spec.user"), "the login belongs to %s %s", kind, holder).Fix("Choose another name.")
}

func (r *reconciliation) checkSpec(ctx context.Context) (outcome.Outcome, error) {
	findings, err := r.findings(ctx)
	return r.ReportFindings(findings), err
}

func (r *reconciliation) findings(ctx context.Context) (finding.List, error) {
	fields, findings := r.Kind.Check(r.Resource.Object)
	if findings.Failed() {
		return findings, nil
	}
	var err error
	if r.spec, err = object.As[spec](&object.Object{Object: fields}); err != nil {
		return findings, err
	}
	r.spec.Server, _, _ = unstructured.NestedString(fields, Servers[r.Kind.Name].Field, "name")
	hasClaim := object.Annotation(r.Resource, annotation.Login) == r.spec.login()
	// A change of the server reconciles the logins of all nodes, which must not each list the logins.
	if hasClaim && r.isOfNode(r.spec.login()) {
		return findings, nil
	}
	other, err := r.otherHolder(ctx, r.spec.login())
	if other != "" && (!hasClaim || other < r.Resource.GetName()) {
		findings = append(findings, Taken(r.Kind.Name, other))
	}
	return findings, err
}

// isOfNode reports whether a login belongs to a node. Those logins are named after their resources, so no two of them are the same.
func (r *reconciliation) isOfNode(login string) bool {
	return slices.Contains(r.PerNodePlurals, object.ParentOf(r.Resource).Plural) && strings.HasSuffix(login, "/"+r.Resource.GetName())
}

// otherHolder returns the first other resource that has created the login.
func (r *reconciliation) otherHolder(ctx context.Context, login string) (string, error) {
	users := &metav1.PartialObjectMetadataList{}
	users.SetGroupVersionKind(r.Kind.GVK().GroupVersion().WithKind(r.Kind.Name + "List"))
	selector := labels.Everything()
	if r.isOfNode(login) {
		selector = object.ExceptParents(r.PerNodePlurals)
	}
	if err := r.Store.Select(ctx, selector, users); err != nil {
		return "", err
	}
	i := slices.IndexFunc(users.Items, func(user metav1.PartialObjectMetadata) bool {
		return user.GetName() != r.Resource.GetName() && object.Annotation(&user, annotation.Login) == login
	})
	if i < 0 {
		return "", nil
	}
	// Reading the holder by name triggers a reconcile when the holder is deleted.
	holder := &users.Items[i]
	holder.SetGroupVersionKind(r.Kind.GVK())
	_, err := r.Store.Get(ctx, holder.Name, holder)
	return holder.Name, err
}

func (r *reconciliation) readPassword(ctx context.Context) (outcome.Outcome, error) {
	from := r.spec.PasswordSecretKeyRef
	secret, result, err := r.readSecret(ctx, from.Name, from.Key)
	if err == nil && result.IsDone() {
		r.password, result = credentials.UserPassword(r.Resource, secret, from.Key)
	}
	return result, err
}

// keepOldPassword marks a nested user whose password is about to change, because its parent's pods still have the old password.
// RabbitMQ has one password for each user.
func (r *reconciliation) keepOldPassword(ctx context.Context) error {
	onServer, wanted := status.Of(r.Resource).PasswordRevision, object.Annotation(r.Resource, annotation.PasswordRevision)
	r.spec.KeepOldPassword = object.Annotation(r.Resource, annotation.OldPassword) != ""
	if r.spec.KeepOldPassword || r.Kind.Name != MySQLKind || onServer == "" || wanted == "" || onServer == wanted {
		return nil
	}
	r.spec.KeepOldPassword = true
	object.Annotate(r.Resource, annotation.OldPassword, "true")
	return r.Store.Save(ctx, r.Resource)
}

// dropOldLogin drops the login that the resource has made, unless its spec still asks for it.
func (r *reconciliation) dropOldLogin(ctx context.Context) (outcome.Outcome, error) {
	created := object.Annotation(r.Resource, annotation.Login)
	server, user, _ := strings.Cut(created, "/")
	if server == "" || user == "" || r.Driver.reserved(user) || (r.spec != nil && r.spec.login() == created) {
		return outcome.Done(), nil
	}
	if other, err := r.otherHolder(ctx, created); other != "" || err != nil {
		return outcome.Done(), err
	}
	// If the server is gone there is nothing to drop, and a deletion must not hang.
	return r.withServer(ctx, server, outcome.Done(), func(access Access) error { return r.Driver.drop(ctx, access, user) })
}

// claimLogin records the login and adds the finalizer before the login is created, so that no login is ever orphaned.
func (r *reconciliation) claimLogin(ctx context.Context) error {
	if !controllerutil.AddFinalizer(r.Resource, annotation.DropLoginFinalizer) && object.Annotation(r.Resource, annotation.Login) == r.spec.login() {
		return nil
	}
	object.Annotate(r.Resource, annotation.Login, r.spec.login())
	return r.Store.Save(ctx, r.Resource)
}

func (r *reconciliation) ensureLogin(ctx context.Context) (outcome.Outcome, error) {
	var refused finding.List
	missing := outcome.Waiting("%s %s does not exist", Servers[r.Kind.Name].Kind, r.spec.Server)
	result, err := r.withServer(ctx, r.spec.Server, missing, func(access Access) (err error) {
		refused, err = r.Driver.ensure(ctx, access, r.spec, r.password)
		return err
	})
	if refused.Failed() {
		return r.ReportFindings(refused), nil
	}
	return result, err
}
