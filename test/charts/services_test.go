package charts

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// service is a chart with an ingress.
type service struct {
	subject
	name     string
	rendered object.Set
}

// TestEveryServiceHas lists what the chart of a service must have. The other tests of this package add what every
// chart has: scheduling keys, budgets, and resources for each container.
func TestEveryServiceHas(t *testing.T) {
	for what, check := range map[string]func(service){
		"releases and upgrades":         service.checkReleases,
		"typed config":                  service.checkTypedConfig,
		"schema Jobs":                   service.checkSchemaJobs,
		"a clean-up":                    service.checkCleanup,
		"a policy check before any pod": service.checkPolicy,
		"three terminators":             service.checkTerminators,
		"replicas and spread":           service.checkSpread,
		"probes and a graceful stop":    service.checkProbes,
		"dual stack":                    service.checkDualStack,
		"an ingress":                    service.checkIngress,
		"a user and a catalog entry":    service.checkIdentity,
		"an example and a page":         service.checkDocs,
		"no Go that names it":           service.checkNoGo,
	} {
		t.Run(what, func(t *testing.T) {
			eachChart(t, func(s subject) {
				if len(s.fieldsNamed("ingress")) > 0 {
					check(service{s, path.Base(s.kind.Dir), s.objects()})
				}
			})
		})
	}
}

func (s service) has(field string) bool {
	_, found := s.kind.Spec.Field(field)
	return found
}

func (s service) ofKind(kind string) []*object.Object {
	return ofKind(s.rendered, kind)
}

func (s service) workloads() []*object.Object {
	return slices.DeleteFunc(s.rendered.Sorted(), func(o *object.Object) bool { return !object.IsWorkload(o) })
}

func (s service) job(suffix, transition string) *object.Object {
	s.Helper()
	job := s.rendered[object.Key{Group: "batch", Kind: "Job", Name: s.name + "-" + suffix}]
	if job == nil {
		s.Fatalf("there is no Job %s-%s", s.name, suffix)
	}
	testkit.Equal(s, "transition of "+job.GetName(), object.Annotation(job, annotation.Transition), transition)
	return job
}

func (s service) checkReleases() {
	upgrades := map[string][]string{}
	for _, release := range s.kind.Chart.Releases {
		upgrades[release.Name] = release.UpgradesTo
		for _, image := range release.Images {
			if !strings.Contains(read(s.T, "images/catalog"), "\n"+image+" ") {
				s.Errorf("images/catalog lacks %s", image)
			}
		}
		testkit.Equal(s, "findings on "+release.Name, s.with([]string{"targetRelease"}, release.Name).valid().Findings.Errors().Strings(), nil)
	}
	testkit.Equal(s, "upgrades", upgrades, map[string][]string{"2025.1": {"2025.2", "2026.1"}, "2025.2": {"2026.1"}, "2026.1": {"2026.2"}, "2026.2": nil})
}

func (s service) checkTypedConfig() {
	if !s.has("database") {
		return
	}
	config := []string{s.name + "Config", "DEFAULT"}
	for _, release := range s.kind.Chart.Releases {
		at := s.with([]string{"targetRelease"}, release.Name)
		testkit.Contains(s, at.with(config, s.yaml("{debug: often}")).run().Findings.Errors(), "DEFAULT.debug")
		testkit.Contains(s, at.with(config, s.yaml("{debugg: true}")).run().Findings.Errors(), "Did you mean DEFAULT.debug?")
	}
	for _, release := range []string{"2025.1", "2026.2"} {
		testkit.Contains(s, read(s.T, "helm_builder/options", s.name, release+".cue"), "Read from the image "+s.name+":"+release)
	}
}

func (s service) checkSchemaJobs() {
	if !s.has("database") {
		return
	}
	check, sync, pre := s.job("upgrade-check", waves.OnPreflight), s.job("db-sync", waves.OnInstall), s.job("db-upgrade-pre", waves.OnUpgrade)
	if s.wave(check) >= s.wave(pre) {
		s.Error("the schema changes before the upgrade is checked")
	}
	resources, _ := s.kind.Spec.Field("jobResources")
	post, accepted := resources.Field(s.name + "-db-upgrade-post-job")
	if !accepted {
		s.Fatal("jobResources neither has the post-upgrade Job nor says why there is none")
	}
	for _, workload := range s.workloads() {
		if s.wave(workload) <= max(s.wave(sync), s.wave(pre)) {
			s.Errorf("%s starts before its schema", object.KeyOf(workload))
		}
		if post.Unused == "" && s.wave(workload) >= s.wave(s.job("db-upgrade-post", waves.OnUpgrade)) {
			s.Errorf("%s still runs the old release under the post-upgrade Job", object.KeyOf(workload))
		}
	}
}

func (s service) checkCleanup() {
	// Neutron and Ironic keep no deleted rows. Octavia's housekeeping and Gnocchi's metricd remove their own.
	if !s.has("database") || slices.Contains([]string{"gnocchi", "ironic", "neutron", "octavia"}, s.name) {
		return
	}
	if s.rendered[object.Key{Group: "batch", Kind: "CronJob", Name: s.name + "-db-cleanup"}] == nil {
		s.Error("there is no clean-up CronJob")
	}
	for _, cronJob := range s.ofKind("CronJob") {
		if object.Annotation(cronJob, annotation.StopWave) == "" {
			s.Errorf("%s goes on during an upgrade", object.KeyOf(cronJob))
		}
	}
}

func (s service) checkPolicy() {
	if !s.has("database") {
		return
	}
	check := s.job("policy-check", waves.OnChange)
	testkit.Contains(s, testkit.Pod(s, check).Spec.Containers[0].Command, "oslopolicy-validator")
	for _, o := range withPods(s.rendered) {
		if !strings.HasSuffix(o.GetName(), "-policy-check") && object.Annotation(o, annotation.Transition) != waves.OnPreflight && s.wave(o) <= s.wave(check) {
			s.Errorf("%s gets the policy before it is checked", object.KeyOf(o))
		}
	}
}

// apis returns the workloads behind an ingress.
func (s service) apis() []*object.Object {
	apis := slices.DeleteFunc(s.workloads(), func(o *object.Object) bool { return !slices.Contains(s.containerNames(o), "ssl-terminator-external") })
	if len(apis) == 0 {
		s.Fatal("no workload has a TLS terminator")
	}
	return apis
}

func (s service) containerNames(o *object.Object) (names []string) {
	for _, container := range testkit.Pod(s, o).Spec.Containers {
		names = append(names, container.Name)
	}
	return names
}

func (s service) checkTerminators() {
	want := []string{"ssl-terminator", "service-reload", "ssl-terminator-external", "service-reload-external"}
	if s.has("api") {
		want = append(want, "ssl-terminator-internal", "service-reload-internal")
	}
	for _, api := range s.apis() {
		for _, name := range want {
			if !slices.Contains(s.containerNames(api), name) {
				s.Errorf("%s lacks %s", object.KeyOf(api), name)
			}
		}
	}
}

func (s service) checkSpread() {
	for _, workload := range s.workloads() {
		if len(testkit.Pod(s, workload).Spec.TopologySpreadConstraints) == 0 {
			s.Errorf("%s is not spread over the nodes", object.KeyOf(workload))
		}
		if s.rendered[object.Key{Group: "policy", Kind: "PodDisruptionBudget", Name: workload.GetName()}] == nil {
			s.Errorf("%s has no budget", object.KeyOf(workload))
		}
	}
}

func (s service) checkProbes() {
	for _, workload := range s.workloads() {
		pod := testkit.Pod(s, workload).Spec
		if main := pod.Containers[0]; main.StartupProbe == nil || main.ReadinessProbe == nil || pod.TerminationGracePeriodSeconds == nil {
			s.Errorf("%s lacks a probe or a grace period", object.KeyOf(workload))
		}
	}
	for _, api := range s.apis() {
		if main := testkit.Pod(s, api).Spec.Containers[0]; main.LivenessProbe == nil || main.Lifecycle == nil || main.Lifecycle.PreStop == nil {
			s.Errorf("%s lacks a liveness probe, or stops before its terminators", object.KeyOf(api))
		}
	}
}

func (s service) checkDualStack() {
	for _, o := range s.ofKind("Service") {
		// Prometheus would scrape a pod once in each family.
		if strings.HasSuffix(o.GetName(), "-metrics") {
			continue
		}
		policy := testkit.As[corev1.Service](s.T, o).Spec.IPFamilyPolicy
		testkit.Equal(s, "IP families of "+o.GetName(), policy, new(corev1.IPFamilyPolicyPreferDualStack))
	}
	testkit.Contains(s, fmt.Sprint(s.decodedSecrets()), `bind ":::${PORT}" v4v6`)
}

func (s service) decodedSecrets() (texts []string) {
	for _, o := range s.ofKind("Secret") {
		secret := testkit.As[corev1.Secret](s.T, o)
		for _, data := range secret.Data {
			texts = append(texts, string(data))
		}
		for _, text := range secret.StringData {
			texts = append(texts, text)
		}
	}
	return texts
}

func (s service) checkIngress() {
	if routes := len(s.ofKind("Ingress")) + len(s.ofKind("HTTPRoute")); routes < len(s.apis()) {
		s.Errorf("%d routes lead to %d APIs", routes, len(s.apis()))
	}
	if monitors := len(s.ofKind("ServiceMonitor")); monitors < 2*len(s.apis()) {
		s.Errorf("%d monitors watch %d APIs", monitors, len(s.apis()))
	}
}

func (s service) checkIdentity() {
	if !s.has("keystoneRef") || !s.has("api") {
		return
	}
	if len(s.ofKind("KeystoneUser")) == 0 {
		s.Error("there is no KeystoneUser")
	}
	testkit.Equal(s, "endpoints", len(s.ofKind("KeystoneEndpoint")), len(s.fieldsNamed("publishEndpoint")))
	for _, endpoint := range s.ofKind("KeystoneEndpoint") {
		url, _, _ := unstructured.NestedString(endpoint.Object, "spec", "endpoints", "admin")
		name, _, _ := strings.Cut(strings.TrimPrefix(url, "https://"), ".")
		if api := s.rendered[object.Key{Kind: "Service", Name: name}]; api == nil || s.wave(endpoint) <= s.wave(api) {
			s.Errorf("%s is published before the API serves", object.KeyOf(endpoint))
		}
		if urls := fmt.Sprint(endpoint.Object["spec"]); strings.Contains(urls, ":443") {
			s.Errorf("a URL with the default port cannot be signed: %s", urls)
		}
	}
}

func (s service) checkDocs() {
	testkit.Contains(s, read(s.T, "examples", s.name+".yaml"), "kind: "+s.kind.Name)
	testkit.Contains(s, read(s.T, "docs/guides/services", s.name+".md"), "examples/"+s.name+".yaml")
	testkit.Contains(s, read(s.T, "docs/README.md"), "guides/services/"+s.name+".md")
}

// nodePackages may name Nova and Neutron: they hold the clients of both, and the code that drains nodes or runs on them.
var nodePackages = regexp.MustCompile(`/(internal/(controller/nodes|client/openstack|chart/gateway|agent/(libvirt|chassis|ovn))|pkg/api/nodehealth)/`)

// checkNoGo skips Keystone, because the controllers of users and endpoints are Keystone's clients. A Cloud's content needs
// clients of Glance and Cinder.
func (s service) checkNoGo() {
	if !s.has("keystoneRef") {
		return
	}
	for _, dir := range []string{"cmd", "helm_builder", "hooks", "internal", "pkg"} {
		testkit.Must(s, filepath.WalkDir(filepath.Join(root, dir), func(name string, _ os.DirEntry, err error) error {
			if err != nil || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			if (s.name == "nova" || s.name == "neutron") && nodePackages.MatchString(name) ||
				(s.name == "glance" || s.name == "cinder") && strings.Contains(name, "/internal/client/openstack/") {
				return nil
			}
			text, err := os.ReadFile(name)
			words := strings.FieldsFunc(strings.ToLower(string(text)), func(r rune) bool { return r < 'a' || r > 'z' })
			if slices.Contains(words, s.name) || slices.Contains(words, strings.ToLower(s.kind.Name)) {
				s.Errorf("%s names the service", name)
			}
			return err
		}))
	}
}
