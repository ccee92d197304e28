package charts

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

const operatorChart = root + "/charts/operator"

func ofKind(objects object.Set, kind string) []*object.Object {
	return slices.DeleteFunc(objects.Sorted(), func(o *object.Object) bool { return o.GetKind() != kind })
}

// scraped follows a monitor through its Service to the containers whose ports it names, as WORKLOAD/CONTAINER.
func scraped(t *testing.T, monitor *object.Object, objects object.Set) (found []string) {
	t.Helper()
	selector, _, _ := unstructured.NestedStringMap(monitor.Object, "spec", "selector", "matchLabels")
	endpoints, _, _ := unstructured.NestedSlice(monitor.Object, "spec", "endpoints")
	for _, o := range ofKind(objects, "Service") {
		service := testkit.As[corev1.Service](t, o)
		at := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == endpoints[0].(map[string]any)["port"] })
		if at < 0 || !labels.SelectorFromSet(selector).Matches(labels.Set(service.Labels)) {
			continue
		}
		for _, workload := range withPods(objects) {
			pod := testkit.Pod(t, workload)
			for _, container := range pod.Spec.Containers {
				if labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) &&
					slices.ContainsFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == service.Spec.Ports[at].Port }) {
					found = append(found, workload.GetName()+"/"+container.Name)
				}
			}
		}
	}
	return found
}

func TestEveryServerAndTerminatorHasItsMonitor(t *testing.T) {
	components := map[string]string{
		"ssl-terminator": "internal_ssl", "ssl-terminator-external": "external_ssl", "ssl-terminator-internal": "internal_ingress_ssl",
		"mysqld-exporter": "mysql", "haproxy": "haproxy", "rabbitmq": "amqp", "memcached-exporter": "memcache",
		"ovsdb": "ovsdb", "ovn-controller": "ovn_controller", "openstack-exporter": "exporter",
	}
	eachChart(t, func(s subject) {
		for _, path := range s.fieldsNamed("additionalLabels") {
			s = s.with(path, map[string]any{"release": "prometheus"})
		}
		objects := s.allObjects(s.valid())
		if s.kind.PerNode {
			return // The parent has one monitor for all nodes.
		}
		got, want := map[string]string{}, map[string]string{}
		for _, workload := range withPods(objects) {
			for _, container := range testkit.Pod(s, workload).Spec.Containers {
				if component := components[container.Name]; component != "" {
					want[workload.GetName()+"/"+container.Name] = component + "_service_monitor"
				}
			}
		}
		for _, monitor := range ofKind(objects, "ServiceMonitor") {
			testkit.Equal(s, "label of "+monitor.GetName(), monitor.GetLabels()["release"], "prometheus")
			got[strings.Join(scraped(s.T, monitor, objects), ",")] += monitor.GetLabels()[object.ComponentLabel]
		}
		testkit.Equal(s, "monitors by container", got, want)
	})
}

func promtool(t *testing.T, files map[string]string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "promtool", args...)
	command.Dir = t.TempDir()
	for name, text := range files {
		testkit.Must(t, os.WriteFile(filepath.Join(command.Dir, name), []byte(text), 0o600))
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", command, err, output)
	}
}

func TestAlerts(t *testing.T) {
	objects := helmTemplate(t, "helm", "charts/operator", "windlass", "windlass-system", ciValues(t, "charts/operator"))
	rule, monitor := ofKind(objects, "PrometheusRule")[0], ofKind(objects, "ServiceMonitor")[0]
	for _, o := range []*object.Object{rule, monitor} {
		testkit.Equal(t, "errors of "+o.GetKind(), foreignErrors(t, o), nil)
		testkit.Equal(t, "label of "+o.GetKind(), o.GetLabels()["release"], "prometheus")
	}
	testkit.Equal(t, "what is scraped", scraped(t, monitor, objects), []string{"windlass/windlass"})
	testkit.Equal(t, "dashboard", testkit.As[corev1.ConfigMap](t, objects[object.ConfigMap("windlass-dashboard")]).Data["windlass.json"],
		read(t, "charts/operator/files/dashboard.json"))

	rules, err := yaml.Marshal(rule.Object["spec"])
	testkit.Must(t, err)
	tests := read(t, "test/charts/testdata/alerts_test.yaml")
	promtool(t, map[string]string{"alerts.yaml": string(rules), "tests.yaml": tests}, "test", "rules", "tests.yaml")
	for alert := range maps.Keys(testkit.AlertQueries(t, operatorChart)) {
		testkit.Contains(t, tests, "alertname: "+alert+"\n        exp_alerts:")
	}
}

// test/integration and the monitoring scenario check that the queries' metrics exist.
func TestTheDashboardsQueriesParse(t *testing.T) {
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range testkit.DashboardQueries(t, operatorChart, "cloud") {
		rules += fmt.Sprintf("  - {record: panel%d, expr: %q}\n", i, query)
	}
	promtool(t, map[string]string{"rules.yaml": rules}, "check", "rules", "rules.yaml")
}
