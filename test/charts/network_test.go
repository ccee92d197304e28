package charts

import (
	"encoding/asn1"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

const cloudNamespace = "openstack"

var (
	neighbour   = endpoint{name: "a pod of the namespace", namespace: cloudNamespace}
	outsider    = endpoint{name: "a pod of another namespace", namespace: "other"}
	operatorPod = endpoint{name: "the operator", namespace: "operators", labels: labels.Set{"app.kubernetes.io/name": "windlass"}}
)

// serverPorts has the ports that the pods of servers listen on, by component. Metrics are left out.
var serverPorts = map[string][]int32{
	"database": {3306, 4444, 4567, 4568, 9200, 9201}, "db_proxy": {3306, 8404}, "memcached": {11211},
	"amqpserver": {4369, 5671, 9200, 9201, 15671, 25672}, "ovsdb": {6641, 6642, 6643, 6644, 9200, 9201}, "ovn_relay": {6642},
}

// network is a rendered cloud.
type network struct {
	*testing.T
	policies
	objects object.Set
	pods    map[object.Key]endpoint
}

type connection struct {
	from, to endpoint
	port     int32
}

func (c connection) String() string {
	return fmt.Sprintf("%s to %s:%d", c.from.name, c.to.name, c.port)
}

func renderNetwork(t *testing.T, stdin string, paths ...string) network {
	t.Helper()
	return renderNetworkFor(t, operatorPod, stdin, paths...)
}

func renderNetworkFor(t *testing.T, operator endpoint, stdin string, paths ...string) network {
	t.Helper()
	in, err := preview.Load(paths, strings.NewReader(stdin), cloudNamespace)
	testkit.Must(t, err)
	options := pipeline.DefaultOptions()
	options.OperatorNamespace, options.OperatorOnHost = operator.namespace, operator.hostNetwork
	report, err := preview.Previewer{Pipeline: pipeline.New(thePipeline(t).Catalog, options)}.Run(t.Context(), in)
	testkit.Must(t, err)
	if report.Failed() {
		t.Fatal(report.Problems)
	}
	n := network{T: t, objects: object.SetOf(report.Objects()), pods: map[object.Key]endpoint{}}
	n.policies = policiesOf(t, n.objects)
	for _, o := range withPods(n.objects) {
		pod := testkit.Pod(t, o)
		n.pods[object.KeyOf(o)] = endpoint{o.GetName(), cloudNamespace, pod.Labels, pod.Spec.HostNetwork}
	}
	return n
}

func (e endpoint) component() string { return e.labels[object.ComponentLabel] }

func (e endpoint) parent() string {
	return e.labels[object.ParentPluralLabel] + "/" + e.labels[object.ParentNameLabel]
}

// servers returns the servers' pods with these labels.
func (n network) servers(selector map[string]string) []endpoint {
	return slices.DeleteFunc(slices.Collect(maps.Values(n.pods)), func(e endpoint) bool {
		return serverPorts[e.component()] == nil || !labels.SelectorFromSet(selector).Matches(e.labels)
	})
}

// settings returns all that a pod is told: its spec, and the Secrets and ConfigMaps that it mounts.
func (n network) settings(key object.Key) string {
	pod := testkit.Pod(n, n.objects[key])
	parts := []any{pod}
	for _, reference := range object.References(&pod.Spec) {
		parts = append(parts, n.objects[reference.Key])
	}
	text, err := json.Marshal(parts)
	testkit.Must(n, err)
	return string(text)
}

var serviceAddress = regexp.MustCompile(`([a-z0-9-]+)\.` + cloudNamespace + `\.svc(?:\.cluster\.local)?(?::(\d+))?`)

// connections finds every address of a server in the pods' settings. An address without a port stands for the Service's first.
func (n network) connections() (all []connection) {
	for key, from := range n.pods {
		for _, match := range serviceAddress.FindAllStringSubmatch(n.settings(key), -1) {
			o := n.objects[object.Key{Kind: "Service", Name: match[1]}]
			if o == nil {
				continue
			}
			service := testkit.As[corev1.Service](n, o).Spec
			port := service.Ports[0].Port
			if given, err := strconv.ParseInt(match[2], 10, 32); err == nil {
				port = int32(given)
			}
			for _, to := range n.servers(service.Selector) {
				all = append(all, connection{from, to, port})
			}
		}
	}
	return all
}

// unwritten returns the connections that no setting names: those of members, health checks, the operator, backups and Prometheus.
func (n network) unwritten() (all []connection) {
	add := func(from, to endpoint, ports ...int32) {
		for _, port := range ports {
			all = append(all, connection{from, to, port})
		}
	}
	for _, to := range n.servers(nil) {
		switch to.component() {
		case "database":
			add(n.pods[object.Key{Group: "apps", Kind: "Deployment", Name: to.name + "-proxy"}], to, 9200)
		case "amqpserver":
			add(operatorPod, to, 15671)
		case "db_proxy":
			add(operatorPod, to, 3306)
			for _, plural := range []string{"mysqlbackups", "mysqlrestores"} {
				add(endpoint{plural, cloudNamespace, object.Parent{Group: "infra.yaook.cloud", Plural: plural, Name: "a"}.Labels(), false}, to, 3306)
			}
		}
		if ports := serverPorts[to.component()]; slices.Contains(ports, 9201) {
			add(to, to, ports...)
			add(operatorPod, to, 9201)
		}
		for _, o := range ofKind(n.objects, "Service") {
			if o.GetLabels()[object.ComponentLabel] == to.component()+"_metrics" {
				add(outsider, to, testkit.As[corev1.Service](n, o).Spec.Ports[0].Port)
			}
		}
	}
	return all
}

// checkNothingElse checks that a pod gets through to a server only if a pod of the same resource connects to it.
func (n network) checkNothingElse(needed []connection) {
	open, clients := map[string]bool{}, map[string]bool{}
	for _, c := range needed {
		clients[c.from.parent()+c.to.parent()] = true
		open[fmt.Sprint(c.to.name, c.port)] = open[fmt.Sprint(c.to.name, c.port)] || c.from.hostNetwork
	}
	impostor := endpoint{name: "a pod with the operator's labels", namespace: "other", labels: operatorPod.labels}
	for _, from := range append(slices.Collect(maps.Values(n.pods)), neighbour, outsider, impostor) {
		for _, to := range n.servers(nil) {
			for _, port := range serverPorts[to.component()] {
				known := from.parent() != "/" && clients[from.parent()+to.parent()] || from.parent() == to.parent()
				if n.allow(from, to, port) && !known && !open[fmt.Sprint(to.name, port)] {
					n.Errorf("needlessly allowed: %s", connection{from, to, port})
				}
			}
		}
	}
}

func TestNetworkPoliciesAllowEveryConnectionAndNoOther(t *testing.T) {
	examples := testkit.SeparateExamples(t, root)
	for name, tc := range map[string]struct {
		paths   []string
		samples []string
	}{
		"own servers": {examples, []string{"octavia-api to neutron-northbound-ovsdb:6641", "designate-powerdns to designate-powerdns-db-proxy:3306"}},
		"shared":      {[]string{root + "/examples/cloud"}, []string{"glance-api to shared-db-proxy:3306", "nova-conductor to shared-mq:5671"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := renderNetwork(t, "", tc.paths...)
			needed := append(n.connections(), n.unwritten()...)
			testkit.Contains(t, fmt.Sprint(needed), "keystone-api to keystone-keystone-memcached:11211", tc.samples...)
			fromNodes := map[int32]bool{}
			for _, c := range needed {
				if !n.allow(c.from, c.to, c.port) {
					t.Errorf("refused: %s", c)
				}
				// Pods from before the operator's upgrade lack this label.
				old := c.from
				old.labels = maps.Clone(old.labels)
				if delete(old.labels, annotation.OVNClientLabel); !n.allow(old, c.to, c.port) {
					t.Errorf("refused until the pods have rolled: %s", c)
				}
				if c.from.hostNetwork {
					fromNodes[c.port] = true
				}
			}
			testkit.Equal(t, "ports for the nodes", fromNodes, map[int32]bool{5671: true, 6642: true})
			n.checkNothingElse(needed)
		})
	}
}

func TestWhoReachesAServerThatTheUserWrote(t *testing.T) {
	const (
		server = "{apiVersion: infra.yaook.cloud/v1, kind: %s, metadata: {name: a}, spec: {%s}}\n"
		login  = "---\n{apiVersion: infra.yaook.cloud/v1, kind: MySQLUser, metadata: {name: a}, spec: {user: a, serviceRef: {name: a}, " +
			"passwordSecretKeyRef: {name: a, key: a}}}"
		other = "networkPolicy: {from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}}]}"
	)
	for _, tc := range []struct {
		kind, spec, more, component string
		port                        int32
		neighbour, outsider         bool
	}{
		{"MySQLService", "database: a", login, "db_proxy", 3306, true, false},
		{"MySQLService", "database: a, " + other, login, "db_proxy", 3306, false, true},
		{"MySQLService", "database: a, " + other, login, "database", 3306, false, false},
		{"MySQLService", "database: a, networkPolicy: {enabled: false}", "", "database", 4567, true, true},
		{"AMQPServer", "", "", "amqpserver", 5671, true, false},
		{"AMQPServer", other, "", "amqpserver", 15671, false, true},
		{"MemcachedService", "", "", "memcached", 11211, true, false},
		{"MemcachedService", "networkPolicy: {from: []}", "", "memcached", 11211, false, false},
		{"OVSDBService", "dbSchema: northbound", "", "ovsdb", 6641, true, false},
		{"OVSDBService", "dbSchema: southbound, ovnRelay: {}, networkPolicy: {from: []}", "", "ovsdb", 6642, false, false},
		{"OVSDBService", "dbSchema: southbound, ovnRelay: {}", "", "ovn_relay", 6642, true, false},
	} {
		n := renderNetwork(t, fmt.Sprintf(server, tc.kind, tc.spec)+tc.more, "-")
		to := n.servers(map[string]string{object.ComponentLabel: tc.component})[0]
		testkit.Equal(t, fmt.Sprintf("%s {%s}: neighbour and outsider to %s", tc.kind, tc.spec, tc.component),
			[]bool{n.allow(neighbour, to, tc.port), n.allow(outsider, to, tc.port)}, []bool{tc.neighbour, tc.outsider})
		for _, c := range n.connections() {
			testkit.Equal(t, c.String(), n.allow(c.from, c.to, c.port), true)
		}
	}
}

func TestAnOperatorOnTheHostsNetworkReachesItsPortsAlone(t *testing.T) {
	operator := operatorPod
	operator.hostNetwork = true
	n := renderNetworkFor(t, operator, `
{apiVersion: infra.yaook.cloud/v1, kind: MySQLService, metadata: {name: a}, spec: {database: a}}
---
{apiVersion: infra.yaook.cloud/v1, kind: AMQPServer, metadata: {name: a}, spec: {}}
---
{apiVersion: infra.yaook.cloud/v1, kind: OVSDBService, metadata: {name: a}, spec: {dbSchema: northbound}}`, "-")
	reached := map[string][]int32{}
	for _, to := range n.servers(nil) {
		for _, port := range serverPorts[to.component()] {
			if n.allow(operator, to, port) {
				reached[to.component()] = append(reached[to.component()], port)
			}
		}
	}
	testkit.Equal(t, "ports", reached, map[string][]int32{"database": {9201}, "db_proxy": {3306}, "amqpserver": {9201, 15671}, "ovsdb": {9201}})
}

func TestTheOperatorsPodsHaveWhatThePoliciesNeed(t *testing.T) {
	deployments := ofKind(operatorWith(t, `deployments: {MySQLService: {replicas: 1}}`), "Deployment")
	testkit.Equal(t, "Deployments", len(deployments), 2)
	for _, deployment := range deployments {
		pod, fields := testkit.Pod(t, deployment), map[string]string{}
		for _, variable := range pod.Spec.Containers[0].Env {
			if variable.ValueFrom != nil {
				fields[variable.Name] = variable.ValueFrom.FieldRef.FieldPath
			}
		}
		testkit.Equal(t, "has the label", labels.SelectorFromSet(operatorPod.labels).Matches(labels.Set(pod.Labels)), true)
		testkit.Equal(t, "variables", fields, map[string]string{"POD_NAMESPACE": "metadata.namespace", "POD_IP": "status.podIP", "NODE_IP": "status.hostIP"})
	}
}

func TestABadPeerIsRefused(t *testing.T) {
	onChart(t, "MemcachedService", func(s subject) {
		for peer, want := range map[string]string{
			"{}": "from[0]: names no client",
			"{podSelector: {}, ipBlock: {cidr: 192.0.2.0/24}}": "from[0].ipBlock: cannot go with a selector",
			"{ipBlock: {cidr: 192.0.2.7/24}}":                  "Give 192.0.2.0/24.",
		} {
			testkit.Contains(s, s.with([]string{"networkPolicy", "from"}, s.yaml("["+peer+"]")).run().Findings.Errors().Strings(), want)
		}
	})
}

func TestACacheAdmitsOnlyACAOfItsOwn(t *testing.T) {
	onChart(t, "MemcachedService", func(s subject) {
		for _, spec := range []string{"{}", "{issuerRef: {name: corp}}"} {
			s.resource.Object["spec"] = s.yaml(spec)
			objects := s.objects()
			pod := testkit.Pod(s, withPods(objects)[0]).Spec
			testkit.Contains(s, pod.Containers[0].Command, "ssl_verify_mode=2,ssl_ca_cert=/etc/windlass/tls/client-ca.crt")
			source := pod.Volumes[0].Projected.Sources[1].Secret
			testkit.Equal(s, "what the server gets", source.Items, []corev1.KeyToPath{{Key: "ca.crt", Path: "client-ca.crt"}})
			testkit.Equal(s, "the CA", object.Annotation(objects[object.Secret(source.Name)], annotation.BuiltInCA), "sample-memcached-client-ca")
		}
	})
}

func TestDesignatesProxiesAdmitOneCertificateEach(t *testing.T) {
	onChart(t, "DesignateDeployment", func(s subject) {
		s, _ = s.withIssuer("{name: corp}")
		for proxy, want := range map[string]string{"designate-mdns-proxy": "designate-powerdns-tls", "designate-powerdns-proxy": "designate-worker-tls"} {
			config := s.objects().Filter(func(o *object.Object) bool { return object.Annotation(o, annotation.Config) == proxy })
			rule := regexp.MustCompile(`reject unless \{ ssl_c_der,hex -m sub (\w+) \}`).FindStringSubmatch(fmt.Sprint(config[0].Object["stringData"]))
			if rule == nil {
				s.Fatalf("%s checks no name", proxy)
			}
			var admitted []string
			for name, c := range s.certificates() {
				for _, host := range c.Spec.DNSNames {
					der, err := asn1.MarshalWithParams(host, "tag:2,ia5")
					if testkit.Must(s, err); strings.Contains(fmt.Sprintf("%X", der), rule[1]) {
						admitted = append(admitted, name)
					}
				}
			}
			testkit.Equal(s, "certificates that "+proxy+" admits", admitted, []string{want})
		}
	})
}
