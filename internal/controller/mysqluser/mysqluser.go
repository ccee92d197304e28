// Package mysqluser keeps a login on a MySQLService for each MySQLUser.
package mysqluser

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/windlass-operator/windlass/internal/catalog"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/finding"
	"github.com/windlass-operator/windlass/internal/mariadb"
	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/outcome"
	"github.com/windlass-operator/windlass/internal/status"
	"github.com/windlass-operator/windlass/internal/store"
)

// Kind is the kind that this package reconciles.
const Kind = "MySQLUser"

const (
	finalizer = "windlass.dev/drop-login"
	// loginAnnotation is SERVICE/USER of the login that the resource has made, and must drop when the spec moves on.
	loginAnnotation = "windlass.dev/login"
)

// Logic is the controller.Logic of MySQLUser.
type Logic struct {
	Kind *catalog.Kind
	Dial Dialer
}

type spec struct {
	User       string `json:"user"`
	ServiceRef struct {
		Name string `json:"name"`
	} `json:"serviceRef"`
	PasswordSecretKeyRef struct {
		Name string `json:"name"`
		Key  string `json:"key"`
	} `json:"passwordSecretKeyRef"`
	DatabasePrivileges []string `json:"databasePrivileges"`
	GlobalPrivileges   []string `json:"globalPrivileges"`
}

func (s *spec) login() string { return s.ServiceRef.Name + "/" + s.User }

type pass struct {
	Logic
	*controller.Pass
	spec     *spec
	password string
}

// Converge implements controller.Logic.
func (l Logic) Converge(ctx context.Context, frame *controller.Pass) (outcome.Outcome, error) {
	p := &pass{Logic: l, Pass: frame}
	result, err := controller.Run(ctx, p.checkSpec, p.readPassword, p.dropOldLogin, controller.Always(p.claimLogin), p.ensureLogin)
	// A login that was made goes on working while the operator cannot check it.
	unchanged := status.Of(p.Resource).ObservedGeneration == p.Resource.GetGeneration()
	p.Report.Available = (result.IsDone() && err == nil) || (p.Report.Available && unchanged)
	return result, err
}

// Finalize implements controller.Logic.
func (l Logic) Finalize(ctx context.Context, frame *controller.Pass) (outcome.Outcome, error) {
	p := &pass{Logic: l, Pass: frame}
	if !controllerutil.ContainsFinalizer(p.Resource, finalizer) {
		return outcome.Done(), nil
	}
	return controller.Run(ctx, p.dropOldLogin, controller.Always(func(ctx context.Context) error {
		controllerutil.RemoveFinalizer(p.Resource, finalizer)
		return p.Store.Save(ctx, p.Resource)
	}))
}

// Check returns the findings that a pass would have before it reaches the server. It only reads.
func (l Logic) Check(ctx context.Context, from *store.Cluster, resource *object.Object) (finding.List, error) {
	return (&pass{Logic: l, Pass: &controller.Pass{Resource: resource, Store: from}}).findings(ctx)
}

// Taken is the fault of a resource that asks for the login of another.
func Taken(holder string) finding.Finding {
	return finding.Errorf(finding.Dotted("spec.user"), "the login belongs to MySQLUser %s", holder).Fix("Choose another name.")
}

func (p *pass) checkSpec(ctx context.Context) (outcome.Outcome, error) {
	findings, err := p.findings(ctx)
	return p.Judge(findings), err
}

func (p *pass) findings(ctx context.Context) (finding.List, error) {
	fields, findings := p.Kind.Check(p.Resource.Object)
	if findings.Failed() {
		return findings, nil
	}
	var err error
	if p.spec, err = object.As[spec](&object.Object{Object: fields}); err != nil {
		return findings, err
	}
	other, err := p.otherHolder(ctx, p.spec.login())
	if other != "" && (object.Annotation(p.Resource, loginAnnotation) != p.spec.login() || other < p.Resource.GetName()) {
		findings = append(findings, Taken(other))
	}
	return findings, err
}

// otherHolder returns the first other MySQLUser that has made a login.
func (p *pass) otherHolder(ctx context.Context, login string) (string, error) {
	users := &unstructured.UnstructuredList{}
	users.SetGroupVersionKind(p.Kind.GVK().GroupVersion().WithKind(Kind + "List"))
	if err := p.Store.List(ctx, nil, users); err != nil {
		return "", err
	}
	i := slices.IndexFunc(users.Items, func(user object.Object) bool {
		return user.GetName() != p.Resource.GetName() && object.Annotation(&user, loginAnnotation) == login
	})
	if i < 0 {
		return "", nil
	}
	// Asking for it by name brings another pass when it goes.
	_, err := p.Store.Get(ctx, users.Items[i].GetName(), users.Items[i].DeepCopy())
	return users.Items[i].GetName(), err
}

func (p *pass) readPassword(ctx context.Context) (result outcome.Outcome, err error) {
	p.password, result, err = p.secretValue(ctx, p.spec.PasswordSecretKeyRef.Name, p.spec.PasswordSecretKeyRef.Key)
	return result, err
}

// dropOldLogin drops the login that the resource has made, unless its spec still asks for it.
func (p *pass) dropOldLogin(ctx context.Context) (outcome.Outcome, error) {
	made := object.Annotation(p.Resource, loginAnnotation)
	service, user, _ := strings.Cut(made, "/")
	if service == "" || user == "" || mariadb.Reserved(user) || (p.spec != nil && p.spec.login() == made) {
		return outcome.Done(), nil
	}
	if other, err := p.otherHolder(ctx, made); other != "" || err != nil {
		return outcome.Done(), err
	}
	// With the server gone there is nobody to ask, and a deletion must not hang.
	return p.onServer(ctx, service, outcome.Done(), func(server Server, _ string) error { return server.DropLogin(ctx, user) })
}

// claimLogin comes before the login exists, so that none is ever left behind.
func (p *pass) claimLogin(ctx context.Context) error {
	if !controllerutil.AddFinalizer(p.Resource, finalizer) && object.Annotation(p.Resource, loginAnnotation) == p.spec.login() {
		return nil
	}
	object.Annotate(p.Resource, loginAnnotation, p.spec.login())
	return p.Store.Save(ctx, p.Resource)
}

func (p *pass) ensureLogin(ctx context.Context) (outcome.Outcome, error) {
	service := p.spec.ServiceRef.Name
	missing := outcome.Waiting("MySQLService %s does not exist", service)
	result, err := p.onServer(ctx, service, missing, func(server Server, schema string) error {
		return server.EnsureLogin(ctx, mariadb.Login{
			User: p.spec.User, Password: p.password, Schema: schema,
			SchemaPrivileges: p.spec.DatabasePrivileges, GlobalPrivileges: p.spec.GlobalPrivileges,
		})
	})
	if refusal := new(mariadb.PrivilegeError); errors.As(err, &refusal) {
		field := map[bool]string{false: "spec.databasePrivileges", true: "spec.globalPrivileges"}[refusal.Global]
		return p.Judge(finding.List{finding.Errorf(finding.Dotted(field), "%v", err)}), nil
	}
	return result, err
}
