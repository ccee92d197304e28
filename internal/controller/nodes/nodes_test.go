package nodes

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/cache/informertest"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/identity"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// computeNode has been available since testkit.Noon.
const computeNode = `{apiVersion: compute.yaook.cloud/v1, kind: NovaComputeNode, metadata: {name: n1},
  status: {conditions: [{type: Available, status: "True", lastTransitionTime: "2026-03-02T12:00:00Z"}]}}`

func builtInKinds(t *testing.T) (*catalog.Catalog, *catalog.Kind) {
	kinds, err := catalog.Open("")
	testkit.Must(t, err)
	compute, err := kinds.Named("NovaComputeNode")
	testkit.Must(t, err)
	return kinds, compute
}

func TestANodeThatIsNotUpUsesItsBudget(t *testing.T) {
	const installed = `{"format": 1, "installed": "2026.1"}`
	_, kind := builtInKinds(t)
	for name, tc := range map[string]struct {
		ledger        string
		report        openstack.HostReport
		otherRestarts bool
	}{
		"a heartbeat of the new pods":      {installed, openstack.HostReport{Up: true, LastHeartbeat: testkit.Noon.Add(time.Second)}, true},
		"a heartbeat of the old pods":      {installed, openstack.HostReport{Up: true, LastHeartbeat: testkit.Noon.Add(-time.Second)}, false},
		"a service without heartbeats":     {installed, openstack.HostReport{Up: true}, true},
		"down":                             {installed, openstack.HostReport{}, false},
		"down, and never installed":        {`{"format": 1}`, openstack.HostReport{}, true},
		"down, with a truncated ledger":    {`{"format": 1, "ins`, openstack.HostReport{}, false},
		"down, with a ledger of no format": {`{}`, openstack.HostReport{}, false},
	} {
		cluster := testkit.NewNamespace(t, computeNode+fmt.Sprintf(
			"\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: ledger, labels: {%s, %s: ledger}}, data: {ledger.json: %q}}",
			testkit.ChildOf(kind.Group, kind.Plural, "n1"), object.ComponentLabel, tc.ledger))
		inventory, err := ReadInventory(t.Context(), cluster, kind)
		testkit.Must(t, err)
		inventory.reports = map[string]openstack.HostReport{"n1": tc.report}
		steps := disruption.Decide([]disruption.NodeState{
			{Name: "n1", Selected: true, Member: inventory.member("n1")},
			{Name: "n2", Selected: true, Member: disruption.Member{Exists: true, Installed: true, Health: disruption.Up, NeedsRestart: true}},
		}, nil)
		testkit.Equal(t, name, steps["n2"].RestartPermit, tc.otherRestarts)
	}
}

// novaWithFinishedMigration serves an empty, disabled host n1, with one cold migration that waits for its confirmation.
func novaWithFinishedMigration(t *testing.T, confirmStatus int, allocations, newestType string) openstack.Hypervisors {
	answers := map[string]string{
		"/v2.1/os-services":    `{"services": [{"id": "s", "host": "n1", "status": "disabled", "state": "up"}]}`,
		"/v2.1/servers/detail": `{"servers": []}`,
		"/v2.1/os-migrations": `{"migrations": [{"instance_uuid": "a", "source_compute": "n1", "migration_type": "migration",
			"status": "finished", "updated_at": "2026-03-02T12:00:00.000000"}]}`,
		"/resource_providers":               `{"resource_providers": [{"uuid": "p"}]}`,
		"/resource_providers/p/allocations": `{"allocations": {` + allocations + `}}`,
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Subject-Token", "token")
		if r.URL.Query().Get("instance_uuid") == "a" {
			_, _ = fmt.Fprintf(w, `{"migrations": [{"migration_type": %q}]}`, cmp.Or(newestType, "migration"))
			return
		}
		w.WriteHeader(cmp.Or(map[string]int{"/auth/tokens": http.StatusCreated, "/v2.1/servers/a/action": confirmStatus}[r.URL.Path], http.StatusOK))
		_, _ = fmt.Fprint(w, cmp.Or(answers[r.URL.Path], "{}"))
	}))
	ca, key, err := certutil.GenerateSelfSignedCertKey("*.cloud.svc", nil, nil)
	testkit.Must(t, err)
	pair, err := tls.X509KeyPair(ca, key)
	testkit.Must(t, err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	t.Cleanup(server.Close)
	sessions := &openstack.Sessions{Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", server.Listener.Addr().String())
	}}
	login := openstack.Login{URL: "https://keystone.cloud.svc", CA: string(ca), User: "u", UserDomain: "d", Project: "p", ProjectDomain: "d", Password: "x"}
	return sessions.OpenCloud("", login, "cloud", string(ca)).Compute().(openstack.Hypervisors)
}

func TestAFinishedMigrationDoesNotKeepADrainMoving(t *testing.T) {
	moving := outcome.Progressing("it drains: 0 guests are left, 1 on their way")
	for name, tc := range map[string]struct {
		age                     time.Duration
		confirmStatus           int
		allocations, newestType string
		want                    outcome.Outcome
	}{
		"confirmed too early":             {time.Second, http.StatusConflict, "", "", moving},
		"confirmed late":                  {time.Hour, http.StatusNoContent, "", "", moving},
		"stale":                           {time.Hour, http.StatusConflict, "", "", outcome.Done()},
		"stale, and the guest is deleted": {time.Hour, http.StatusNotFound, "", "", outcome.Done()},
		"stale, and its owner has resized the guest": {time.Hour, http.StatusNoContent, "", "resize", outcome.Done()},
		"stale, with an allocation":                  {time.Hour, http.StatusConflict, `"m": {}`, "", outcome.Waiting("its drain is stuck: m still holds resources in Placement")},
	} {
		nova := novaWithFinishedMigration(t, tc.confirmStatus, tc.allocations, tc.newestType)
		got, _, err := advanceDrain(t.Context(), nova, "n1", disruption.Order{Goal: disruption.Leave}, testkit.Noon, testkit.Noon.Add(tc.age))
		testkit.Must(t, err)
		testkit.Equal(t, name, got, tc.want)
	}
}

type hangingService struct{ openstack.Hosts }

func (hangingService) Reports(ctx context.Context) (map[string]openstack.HostReport, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestANodeSetHasTimeToReportWhileOpenStackHangs(t *testing.T) {
	const nodeSet = "{apiVersion: infra.yaook.cloud/v1, kind: NodeSet, metadata: {name: set}, spec: {kind: NovaComputeNode, schedulingKeys: [key], template: {}}}"
	kinds, _ := builtInKinds(t)
	kind, err := kinds.Named("NodeSet")
	testkit.Must(t, err)
	cluster := testkit.FakeCluster(t, nodeSet+"\n---\n"+computeNode, interceptor.Funcs{})
	synctest.Test(t, func(t *testing.T) {
		sets := Sets{Kind: kind, Shared: &Shared{
			Pipeline: &pipeline.Pipeline{Catalog: kinds}, Keystones: &identity.Keystones{Period: time.Minute}, NodeCache: &informertest.FakeInformers{},
			FakeHosts: func(string) openstack.Hosts { return hangingService{} },
		}}
		converge := func() (outcome.Outcome, *controller.Reconciliation) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			base := &controller.Reconciliation{Resource: testkit.Object(t, nodeSet), Store: cluster}
			result, err := sets.Converge(ctx, base)
			testkit.Must(t, errors.Join(err, ctx.Err()))
			return result, base
		}
		result, _ := converge()
		testkit.Equal(t, "the outcome", result, outcome.Done())

		sets.lock(t.Context(), "")
		result, base := converge()
		testkit.Contains(t, result.Message, "another NodeSet")
		testkit.Equal(t, "is tried again", base.Alarm.At.IsZero(), false)
	})
}
