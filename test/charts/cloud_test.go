package charts

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// cloudWith returns a Cloud whose further fields begin on line 7.
func cloudWith(fields ...string) string {
	return "apiVersion: windlass.dev/v1\nkind: Cloud\nmetadata: {name: cloud}\nspec:\n  targetRelease: \"2025.1\"\n  domain: example.org\n  " +
		strings.Join(fields, "\n  ") + "\n"
}

func load(t *testing.T, text string) preview.Input {
	t.Helper()
	in, err := preview.Load([]string{"-"}, strings.NewReader(text), "openstack")
	testkit.Must(t, err)
	return in
}

func planText(t *testing.T, old, next string) string {
	t.Helper()
	plans, report, err := preview.Previewer{Pipeline: thePipeline(t)}.PlanFrom(t.Context(), load(t, old), load(t, next))
	testkit.Must(t, err)
	return fmt.Sprintln(report.Problems) + preview.Text(plans, false)
}

// field returns a field of one of the Cloud's resources, given as "KIND NAME PATH".
func (s subject) field(reference string) string {
	s.Helper()
	parts := strings.Fields(reference)
	for key, o := range s.objects() {
		if key.Kind == parts[0] && key.Name == parts[1] {
			value, _, _ := unstructured.NestedFieldNoCopy(o.Object, strings.Split("spec."+parts[2], ".")...)
			return fmt.Sprint(value)
		}
	}
	return "no such resource"
}

func TestEveryServiceHasItsPlaceInACloud(t *testing.T) {
	onChart(t, "Cloud", func(cloud subject) {
		orders := map[int]bool{}
		for _, kind := range cloud.pipeline.Catalog.Kinds {
			if kind.Chart == nil || !strings.HasSuffix(kind.Name, "Deployment") {
				continue
			}
			if orders[kind.UpgradeOrder()] || kind.UpgradeOrder() == 0 {
				cloud.Errorf("%s has no upgrade order of its own", kind.Name)
			}
			orders[kind.UpgradeOrder()] = true
			testkit.Equal(cloud, "release of "+kind.Name, cloud.field(kind.Name+" "+path.Base(kind.Dir)+" targetRelease"), "2025.1")
		}
	})
}

func TestThePresetsHaveNoFindingsAndTheirCounts(t *testing.T) {
	for size, isWanted := range map[string]func(o *object.Object, replicas int64) bool{
		"single": func(_ *object.Object, replicas int64) bool { return replicas == 1 },
		"ha": func(o *object.Object, replicas int64) bool {
			// Losing one of these for a while stops no API.
			alone := slices.Contains([]string{"nova-host-discovery", "cinder-volume-ceph", "ceilometer-central", "openstack-exporter"}, o.GetName())
			return replicas == 3 || replicas == 2 && o.GetKind() == "Deployment" || alone
		},
	} {
		onChart(t, "Cloud", func(s subject) {
			report, err := preview.Previewer{Pipeline: s.pipeline}.Run(s.Context(), load(s.T, string(mustJSON(s.edited("size: "+size)))))
			testkit.Must(s, err)
			testkit.Equal(s, "problems", report.Problems, nil)
			for _, o := range report.Objects() {
				if replicas, has, _ := unstructured.NestedInt64(o.Object, "spec", "replicas"); has && object.IsWorkload(o) && !isWanted(o, replicas) {
					s.Errorf("%s: %s has %d replicas", size, object.KeyOf(o), replicas)
				}
			}
		})
	}
}

func mustJSON(s subject) []byte {
	text, err := s.resource.MarshalJSON()
	testkit.Must(s, err)
	return text
}

func TestEachFieldOfACloudReachesItsResources(t *testing.T) {
	const templates = "NovaDeployment nova compute.configTemplates"
	onChart(t, "Cloud", func(s subject) {
		for edit, fields := range map[string]map[string]string{
			"domain: other.org":       {"HeatDeployment heat apiCfn.ingress.fqdn": "heat-cfn.other.org", "DesignateDeployment designate nsRecords": "ns1.other.org."},
			"ingress.port: 8443":      {"NovaDeployment nova vnc.ingress.port": "8443", "HorizonDeployment horizon ingress.port": "8443"},
			"issuerRef: {name: mine}": {"GlanceDeployment glance issuerRef.name": "mine", "AMQPServer shared frontendIssuerRef.name": "mine"},
			"region.name: East":       {"NovaDeployment nova region.name": "East"},
			"images: {a: b}":          {"MySQLService shared images.a": "b", "HorizonDeployment horizon images.a": "b"},
			"storageClassName: fast":  {"AMQPServer shared storageClassName": "fast", "NeutronDeployment neutron setup.ovn.southboundOVSDB.storageClassName": "fast"},
			"backup: {warmKeepMax: '7', verify: true}": {
				"MySQLService shared backup": "map[verify:true warmKeepMax:7]", "NeutronDeployment neutron setup.ovn.northboundOVSDB.backup": "map[warmKeepMax:7]",
			},
			"ceph.volumes: {user: block, pool: ssd}": {
				"CinderDeployment cinder backends.ceph.rbd": "backendConfig:map[rbd_pool:ssd] cephConfig:map[mon_host:192.0.2.1,192.0.2.2] keyringReference:ceph-block",
				templates:                               "furtherUsers:[map[keyringSecretName:ceph-block user:block]]",
				"GlanceDeployment glance backends.file": "<nil>",
			},
			"ceph.localDisks: true": {templates: "[map[nodeSelectors:[map[matchLabels:map[]]] volumeBackends:map[ceph:map[enabled:true keyringSecretName:ceph-cinder user:cinder]]]]"},
			"externalNetwork.vlan: 7": {
				"CloudContent sample networks":                                   "external:true name:public physicalNetwork:public subnets:[map[cidr:203.0.113.0/24 name:public]] vlan:7",
				"NeutronDeployment neutron setup.ovn.controller.configTemplates": "uplinkDevice:bond1",
			},
			"database.timeoutClient: 600":        {"MySQLService shared timeoutClient": "600", "NovaDeployment nova database.cell0.timeoutClient": "600"},
			"messageQueue.enableExporter: false": {"AMQPServer shared enableExporter": "false"},
			"services.nova.database.cell1: {storageSize: 50Gi}": {
				"NovaDeployment nova database.cell1": "backup:map[schedule:0 3 * * *] proxy:map[replicas:3] replicas:3 storageSize:50Gi]",
				"NovaDeployment nova database.api":   "map[serviceRef:map[name:shared]]",
				"MySQLService shared mysqlConfig":    "max_connections:4000",
			},
			"services.nova.compute.configTemplates: [{nodeSelectors: [], hostDevices: false}]": {templates: "[map[hostDevices:false nodeSelectors:[]] map[nodeSelectors:"},
			"services.keystone.keystoneConfig.DEFAULT.max_token_size: 9007199254740991":        {"KeystoneDeployment keystone keystoneConfig.DEFAULT": ":9007199254740991]"},
		} {
			for reference, want := range fields {
				testkit.Contains(s, s.edited(edit).field(reference), want)
			}
		}
		own := s.edited("ingress: {externalCertificateSecretRef: {name: all}}", "services.keystone.api.ingress.issuerRef: {name: mine}")
		testkit.Equal(s, "an ingress with its own issuer", own.field("KeystoneDeployment keystone api.ingress.externalCertificateSecretRef"), "<nil>")
		testkit.Equal(s, "another ingress", own.field("GlanceDeployment glance api.ingress.externalCertificateSecretRef.name"), "all")
		alone := s.edited("services: {keystone: {database: {}}}", "ceph: null", "externalNetwork: null", "content: null", "upgrade: null")
		unstructured.RemoveNestedField(alone.resource.Object, "spec", "exporter")
		testkit.Equal(s, "objects without shared servers", len(alone.objects()), 1)
	})
}

func TestFindingsOfACloudHaveTheirLines(t *testing.T) {
	for manifest, want := range map[string]string{
		cloudWith("services:", "  keystone:", "    keystoneConfig:", "      token: {expiraton: 5}"):                                          "<stdin>:10: spec.services.keystone.keystoneConfig.token.expiraton: ",
		cloudWith("services:", "  keystone:", "    memcached:", "      memroy: 64"):                                                          "<stdin>:10: spec.services.keystone.memcached.memroy: unknown field",
		cloudWith("services: {keystone: {}}", "database:", "  mysqlConfig: {mysqld: {datadir: /x}}"):                                         "<stdin>:9: spec.database.mysqlConfig.mysqld.datadir: ",
		cloudWith("services:", "  keystone: {}", "  glanse: {}"):                                                                             `<stdin>:9: spec.services.glanse: unknown field. Did you mean "glance"?`,
		cloudWith("services:", "  keystone: {}", "  glance:"):                                                                                "<stdin>:9: spec.services.glance: is not a mapping",
		cloudWith("services:", "  keystone: {}", "  cinder: {}"):                                                                             "<stdin>:9: spec.services.cinder.backends: is required",
		cloudWith("services:", "  keystone: {}", "  glance: {backends: [file]}"):                                                             "<stdin>:9: spec.services.glance.backends: ",
		cloudWith("services: {keystone: {}, glance: {}}", "ingress:", "  issuerRef: {name: a}", "  externalCertificateSecretRef: {name: b}"): ": spec.ingress.",
		cloudWith("services:", "  glance: {}"):                                                                                               "<stdin>:8: spec.services.glance: needs Keystone",
		cloudWith("services: {keystone: {}}", "upgrade: {pauseBefore: [nova]}"):                                                              "<stdin>:8: spec.upgrade.pauseBefore[0]: is not one of",
		cloudWith("services: {keystone: {}}", "content:", "  flavors: [{name: a, vcpus: 1, ram: 1, disk: 1}]"):                               "<stdin>:9: spec.content.flavors: needs the service nova",
		cloudWith("services: {keystone: {}, neutron: {}}", "content:", "  networks: [{name: a, vlan: 5}]"):                                   "<stdin>:9: spec.content.networks[0].vlan: a VLAN needs",
		cloudWith("services: {keystone: {}, neutron: {dnsServers: []}}", "externalNetwork:", "  uplinkDevice: a", "  subnet:", "    cidr: 192.0.2.0/24",
			"    allocationPools: [{start: 192.0.2.1, end: 192.0.2.9}]"): "<stdin>:12: spec.externalNetwork.subnet.allocationPools[0]: includes the gateway, 192.0.2.1",
		cloudWith("services: {keystone: {}}", "backup:", "  targets: {s3: {endpoint: 'https://a', bucket: abc, credentialRef: {name: a}}}"): "<stdin>:9: spec.backup.targets.s3: with no backup.recipient",
		strings.Replace(cloudWith("services: {keystone: {}}"), "cloud}", "cloud, annotations: {windlass.dev/rotate: now}}", 1):              "<stdin>:3: metadata.annotations.windlass.dev/rotate: has no effect",
		cloudWith("services: {keystone: {}}") + "---\n" + read(t, "examples/keystone.yaml"):                                                 "metadata.name: Cloud cloud writes a KeystoneDeployment of this name",
	} {
		report, err := preview.Previewer{Pipeline: thePipeline(t)}.Run(t.Context(), load(t, manifest))
		testkit.Must(t, err)
		if len(report.Problems) != 1 || !strings.Contains(report.Problems[0].String(), want) {
			t.Errorf("got %q, want only %q", report.Problems, want)
		}
	}
}

func TestTheExamplesOfACloudAreShort(t *testing.T) {
	for name, most := range map[string]int{"production.yaml": 50, "demo/cloud.yaml": 25} {
		text := read(t, "examples", name)
		report, err := preview.Previewer{Pipeline: thePipeline(t)}.Run(t.Context(), load(t, text))
		testkit.Must(t, err)
		if lines := strings.Count(text, "\n"); lines > most || len(report.Problems) > 0 {
			t.Errorf("%s has %d lines and the problems %q", name, lines, report.Problems)
		}
	}
}

func TestACloudTakesOverTheSeparateExamplesWithoutARestart(t *testing.T) {
	t.Parallel()
	var separate []string
	for _, name := range []string{"servers", "keystone", "glance", "nova", "neutron"} {
		separate = append(separate, read(t, "examples/cloud", name+".yaml"))
	}
	plan := planText(t, strings.Join(separate, "---\n"), read(t, "examples/demo/cloud.yaml"))
	testkit.Equal(t, "resources that are taken over", strings.Count(plan, "the Cloud takes it over"), 6)
	testkit.Equal(t, "resources without a change", strings.Count(plan, ": no change"), 6)
}

func TestAPresetShrinksNothing(t *testing.T) {
	t.Parallel()
	five := cloudWith("services: {keystone: {}}", "database: {replicas: 5}")
	if plan := planText(t, five, cloudWith("services: {keystone: {}}")); strings.Count(plan, ": no change") < 2 || strings.Contains(plan, "PersistentVolumeClaim") {
		t.Errorf("the plan without the count is:\n%s", plan)
	}
	testkit.Contains(t, planText(t, five, cloudWith("services: {keystone: {}}", "database: {replicas: 3}")), "- PersistentVolumeClaim data-shared-db-4")
}

func TestThePlanOfACloudsUpgrade(t *testing.T) {
	t.Parallel()
	old := cloudWith("size: single", "services: {nova: {}, glance: {}, neutron: {}, keystone: {}}", "upgrade: {pauseBefore: [nova]}")
	testkit.Contains(t, planText(t, old, strings.Replace(old, "2025.1", "2026.1", 1)), `Cloud openstack/cloud: upgrade 2025.1 -> 2026.1
  Upgrade, in order
    1. The preflight checks of keystone, glance, neutron, nova
    2. One backup set of their databases
    3. KeystoneDeployment keystone: the API stays up
    4. GlanceDeployment glance: the API is interrupted, as glance-api is stopped
    5. NeutronDeployment neutron, with its pods on the nodes: the API stays up
    6. A pause before nova
    7. NovaDeployment nova, with its pods on the nodes: the API is interrupted, as nova-conductor restarts its only pod and nova-scheduler restarts its only pod
`)
	refused := planText(t, old, strings.Replace(old, "2025.1", "2026.2", 1))
	testkit.Contains(t, refused, "[<stdin>:5: spec.targetRelease: 2025.1 to 2026.2 is not a supported upgrade", "Cloud openstack/cloud: refused")
	testkit.Equal(t, "refusals", strings.Count(refused, "is not a supported upgrade"), 1)
	testkit.Contains(t, planText(t, old, cloudWith("size: single", "services: {glance: {}, neutron: {}, keystone: {}}")), "windlass.dev/confirm: delete-nova")
}

func TestNovasOptionForAJumpReachesTheHypervisors(t *testing.T) {
	onChart(t, "NovaDeployment", func(s subject) {
		edited := s.edited("novaConfig.workarounds.disable_compute_service_check_for_ffu: true")
		testkit.Equal(s, "the option", edited.field("NodeSet nova-compute template.novaComputeConfig.workarounds"), "map[disable_compute_service_check_for_ffu:true]")
	})
}

func TestThePlanStopsAtAServiceThatStaysBehind(t *testing.T) {
	t.Parallel()
	old := cloudWith("size: single", `services: {keystone: {targetRelease: "2025.1"}, glance: {}, horizon: {}}`)
	next := strings.Replace(old, "2025.1", "2026.1", 1)
	testkit.Contains(t, planText(t, old, next), `
    2. A stop, because keystone stays at 2025.1. To go on, set the annotation windlass.dev/confirm: upgrade-without-keystone-2026.1
    3. One backup set of their databases
    4. GlanceDeployment glance: the API is interrupted, as glance-api is stopped
    5. HorizonDeployment`)
	confirmed := strings.Replace(next, "cloud}", "cloud, annotations: {windlass.dev/confirm: upgrade-without-keystone-2026.1}}", 1)
	testkit.Contains(t, planText(t, old, confirmed), "2. One backup set")
}

func TestThePlanWarnsOfContentThatCannotChange(t *testing.T) {
	t.Parallel()
	old := cloudWith("size: single", "services: {keystone: {}, glance: {}, nova: {}, neutron: {dnsServers: []}}",
		"content: {flavors: [{name: a, vcpus: 1, ram: 512, disk: 1}]}", "externalNetwork: {uplinkDevice: eth1, subnet: {cidr: 192.0.2.0/24}}")
	testkit.Contains(t, planText(t, old, strings.NewReplacer("512", "1024", "/24", "/25").Replace(old)),
		"spec.content.flavors[0].ram: warning: OpenStack cannot change the ram of a", "spec.externalNetwork: warning: OpenStack cannot change the cidr of public")
}

func TestServicesWithoutACloudArePlannedInTheSameOrder(t *testing.T) {
	t.Parallel()
	old := read(t, "examples/glance.yaml") + "---\n" + read(t, "examples/keystone.yaml")
	testkit.Contains(t, planText(t, old, strings.ReplaceAll(old, "2025.1", "2025.2")),
		"[]\nKeystoneDeployment openstack/keystone: upgrade 2025.1 -> 2025.2\n  Upgrade, in order\n    1. The preflight checks of keystone, glance\n")
}
