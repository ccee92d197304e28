package charts

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/configfile"
	"github.com/windlass-operator/windlass/pkg/configfile/optionschema"
	"github.com/windlass-operator/windlass/test/testkit"
)

// newFindings returns the errors and warnings that some edits add, each after its severity.
func (s subject) newFindings(edits string) (added []string) {
	s.Helper()
	before := s.cached().Findings.Strings()
	for _, f := range s.edited(strings.Split(edits, "\n")...).run().Findings {
		if f.Severity != finding.NumberAsText && !slices.Contains(before, f.String()) {
			added = append(added, string(f.Severity)+" "+f.String())
		}
	}
	return added
}

// checkEdits takes, for each edit, the start and a further part of the one finding that it causes, joined by "...". An empty text
// stands for no finding.
func checkEdits(t *testing.T, kind string, cases map[string]string) {
	onChart(t, kind, func(s subject) {
		for edits, want := range cases {
			got := s.newFindings(edits)
			start, part, _ := strings.Cut(want, "...")
			if want == "" && got != nil || want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], start) || !strings.Contains(got[0], part)) {
				s.Errorf("%s\n got %q\nwant %q", edits, got, want)
			}
		}
	})
}

func TestOptionsOfTheLibraries(t *testing.T) {
	checkEdits(t, "HeatDeployment", map[string]string{
		"heatConfig.oslo_messaging_rabbit.rabbit_ha_queues: true":                                        "error...beside quorum queues",
		"heatConfig.oslo_messaging_rabbit.rabbit_ha_queues: false":                                       "",
		"heatConfig.oslo_messaging_rabbit.rabbit_stream_fanout: true":                                    "error...rabbit_qos_prefetch_count",
		"heatConfig.oslo_messaging_rabbit: {rabbit_stream_fanout: true, rabbit_qos_prefetch_count: 1}":   "",
		"heatConfig.oslo_messaging_notifications.driver: messagingv2,log":                                "error...does not split a value at commas",
		"heatConfig.oslo_messaging_notifications.driver: [messagingv2, logs]":                            "error...no plugin \"logs\"",
		"heatConfig.DEFAULT.default_log_levels: [amqp=warn]":                                             "error...LOGGER=LEVEL",
		"heatConfig.DEFAULT.log_dir: /var/log/heat":                                                      "error spec.heatConfig.DEFAULT.log_dir...read-only",
		"heatConfig.DEFAULT.log_file: /dev/stdout":                                                       "",
		"heatConfig.DEFAULT.log_dir: /var/lib/heat":                                                      "",
		"heatConfig.DEFAULT.log_config_append: /etc/heat/logging.conf":                                   "error...no pod has this file",
		"heatConfig.clients_nova.ca_file: /etc/pki/ca.pem":                                               "warning...no pod has this file",
		"heatConfig.clients_nova.ca_file: /etc/ssl/certs/ca-certificates.crt":                            "",
		"heatConfig.keystone_authtoken.memcache_security_strategy: ENCRYPT":                              "error...needs keystone_authtoken.memcache_secret_key",
		"heatConfig.keystone_authtoken: {memcache_security_strategy: ENCRYPT, memcache_secret_key: abc}": "",
		"heatConfig.keystone_authtoken.service_token_roles: [daemon]":                                    "error...the role service",
		"heatConfig.paste_deploy.flavor: noauth":                                                         "error...would not ask Keystone",
		"heatConfig.heat_api.workers: 8":                                                                 "warning...Use api.wsgiProcesses",
		"heatConfig.database.idle_timeout: 60":                                                           "warning...Use database.connection_recycle_time.",
		"heatConfig.database.wait_timeout: 60":                                                           "warning...written to the file unchecked",
		"heatConfig.keystone_authtoken.application_credential_name: a":                                   "",
		"api.resources.heat-api.limits.memory: 100Mi\napi.wsgiProcesses: 4":                              "warning spec.api.resources.heat-api.limits.memory...4 processes",
		"engine.replicas: 20\ndatabase: {}":                                                              "warning spec.engine.replicas...max_connections",
		"database: {serviceRef: {name: shared}, storageSize: 50Gi}":                                      "error spec.database.storageSize...serviceRef",
		"messageQueue: {serverRef: {name: shared}, replicas: 3}":                                         "error spec.messageQueue.replicas...serverRef",
	})
}

func TestKeystoneOptions(t *testing.T) {
	const none = "domains: []\noidc: null\n"
	domain := func(options string) string {
		return `domains: [{name: a.b, ldap: {suffix: "dc=a", ` + options + `}}]`
	}
	checkEdits(t, "KeystoneDeployment", map[string]string{
		"keystoneConfig.identity.driver: ldap":                                                                            "error spec.keystoneConfig.identity.driver...under domains",
		"keystoneConfig.auth.methods: [token, openid, application_credential]":                                            "error...without the method password",
		"keystoneConfig.auth.methods: [password, token, openid]":                                                          "warning...application_credential",
		"keystoneConfig.auth.methods: [password, token, application_credential]":                                          "error...without the method openid",
		"keystoneConfig.auth.methods: password,token,openid,application_credential,oidc":                                  "error...no plugin \"oidc\"",
		none + "keystoneConfig.identity.domain_specific_drivers_enabled: true":                                            "error...domain_config_dir",
		none + "keystoneConfig.identity: {domain_specific_drivers_enabled: true, domain_config_dir: /etc/keystone-extra}": "",
		`keystoneConfig.security_compliance.password_regex: '^(?=.*\d)(?=.*[a-z]).{12,}$'`:                                "",
		`keystoneConfig.security_compliance.password_regex: '^(?=.*\d)(?=.*[!@#]).{12,}$'`:                                "error...passwords that windlass generates",
		`keystoneConfig.security_compliance.password_regex: '^[A-Za-z0-9]{28}$|^(?=.*\d)(?=.*[!@#]).{12,}$'`:              "",
		"keystoneConfig.ldap.url: ldap://a":                                                                               "warning...Move the section to domains",
		domain(`url: "ldaps://a, ldaps://b,"`):                                                                            "",
		domain(`url: "ldaps://a,ldap://b"`):                                                                               "error spec.domains[0].ldap.url...the same scheme",
		"oidc.mapping: []":                                                                                                "error spec.oidc.mapping...no rule",
		"oidc.mapping: [{local: [{usr: {}}], remote: [{type: OIDC-sub}]}]":                                                "error spec.oidc.mapping[0].local[0].usr...no such field",
		"keystoneConfig.federation.assertion_prefix: HTTP_":                                                               "error...hides the claims",
		domain(`url: a.example.org`):                                                                                      "error spec.domains[0].ldap.url...not an LDAP URL",
		domain(`url: "ldaps://a", use_tls: true`):                                                                         "error spec.domains[0].ldap.use_tls...StartTLS",
		domain(`url: "ldap://a", user_filter: "ou=b"`):                                                                    "error spec.domains[0].ldap.user_filter...parentheses",
		domain(`url: "ldap://a", user_tree_nd: "ou=b"`):                                                                   "error spec.domains[0].ldap.user_tree_nd...ldap.user_tree_dn",
		domain(`url: "ldap://a", user: "cn=b"`):                                                                           "error spec.domains[0].ldap.user...passwordRef",
		domain(`query_scope: sub`):                                                                                        "error spec.domains[0].ldap...has no url",
		`domains: [{name: Default, ldap: {url: "ldap://a", suffix: b}}]`:                                                  "error spec.domains[0].name...create users",
		"oidc.mapping: [{local: [{user: {name: '{0}'}}], remote: [{type: HTTP_OIDC_EMAIL}]}]":                             "error spec.oidc.mapping[0].remote[0]...OIDC-CLAIM",
		`oidc.clientID: 'a" b'`:                                                                                           "error spec.oidc.clientID",
	})
}

func TestADomainGetsAFileOfItsOwn(t *testing.T) {
	onChart(t, "KeystoneDeployment", func(s subject) {
		s = s.edited(`domains: [{name: a.b, ldap: {url: "ldap://a", suffix: a}}, {name: c, ldap: {url: "ldaps://c", suffix: c}}]`)
		values := []string{s.option("keystone-config", "keystone.conf", "identity.domain_config_dir")}
		for _, file := range []string{"keystone.a.b.conf", "keystone.c.conf"} {
			values = append(values, s.option("keystone-domains", file, "identity.driver"), s.option("keystone-domains", file, "ldap.use_tls"))
		}
		testkit.Equal(s, "the folder, and each driver and StartTLS", values, []string{"/etc/windlass/domains", "ldap", "true", "ldap", "false"})
	})
}

func TestNovaOptions(t *testing.T) {
	onNodes := func(options string) string {
		return "compute.configTemplates: [{nodeSelectors: [{matchLabels: {}}], novaComputeConfig: {" + options + "}}]"
	}
	const filters = "novaConfig.filter_scheduler: "
	checkEdits(t, "NovaDeployment", map[string]string{
		"novaConfig.libvirt.cpu_mode: host-passthrough":                                                                      "warning...Move it to novaComputeConfig",
		"novaConfig.DEFAULT.ram_allocation_ratio: 1":                                                                         "warning...Move it to novaComputeConfig",
		onNodes("quota: {cores: 8}"):                                                                                         "warning...Move it to novaConfig",
		onNodes("DEFAULT: {debug: true}, cinder: {cross_az_attach: false}"):                                                  "",
		filters + "{enabled_filters: [ComputeFilter, RamFilter]}":                                                            "error...no plugin \"RamFilter\"",
		filters + "{enabled_filters: [ComputeFiltr]}":                                                                        "error...Did you mean ComputeFilter?",
		filters + "{enabled_filters!: [MyFilter]}":                                                                           "",
		filters + "{enabled_filters: [MyFilter], available_filters: [nova.scheduler.filters.all_filters, my.MyFilter]}":      "",
		filters + "{enabled_filters: [MyFilter]}\nscheduler.image: mine:2025.1":                                              "",
		filters + "{weight_classes: [nova.scheduler.weights.ram.RAMWeigher, my.Weigher]}":                                    "",
		`novaConfig.pci.alias: ['{"name": "a", "vendor_id": "10de"}', '{"name": "b", "device_type": "type-PF"}']`:            "",
		`novaConfig.pci.alias: '{"name": "a", "vendor_id": "0x10de"}'`:                                                       "error...hexadecimal",
		"novaConfig.DEFAULT.service_down_time: 5":                                                                            "warning...report_interval (10)",
		`novaConfig.api.vendordata_dynamic_targets: ["https://a:secret@b.example.org/"]`:                                     "",
		`novaConfig.pci.alias: "{'name': 'a'}"`:                                                                              "error...not a JSON object",
		`novaConfig.pci.alias: '{"vendor_id": "10de"}'`:                                                                      "error...has no name",
		"placement.replicas: 50\ndatabase.placement: {}":                                                                     "warning spec.placement.replicas...database.placement.mysqlConfig",
		onNodes(`compute: {cpu_dedicated_set: "4-15,^8", cpu_shared_set: "0-3,8"}`):                                          "",
		onNodes(`compute: {cpu_dedicated_set: "4-15,^4", cpu_shared_set: "0-5"}`):                                            "error...CPU 5 is in both",
		onNodes(`compute: {cpu_dedicated_set: "15-4"}`):                                                                      "error...4-12,^8,15",
		onNodes("libvirt: {cpu_models: [EPYC]}"):                                                                             "error...cpu_mode custom",
		onNodes("libvirt: {cpu_mode: custom, cpu_models: [EPYC], disk_cachemodes: network=writeback}"):                       "",
		onNodes("libvirt: {hw_machine_type: q35}"):                                                                           "error...ARCHITECTURE=TYPE",
		onNodes(`DEFAULT: {reserved_huge_pages: "node:0,size:2048"}`):                                                        "error...lacks its node, size or count",
		onNodes("DEFAULT: {report_interval: 60}"):                                                                            "error...service_down_time (60)",
		onNodes(`devices: {enabled_mdev_types: [A-1]}, mdev_A-1: {max_instances: 2}, nova_sys_admin: {thread_pool_size: 4}`): "",
		onNodes(`mdev_a-1: {max_instances: 2}`):                                                                              "warning...does not list a-1",
		onNodes(`neutron: {physnets: [lan]}`):                                                                                "error...neutron_physnet_lan.numa_nodes",
		"compute.configTemplates: [{nodeSelectors: [{matchLabels: {}}], volumeBackends: {ceph: {user: a}}}]":                 "error...without enabled",
	})
}

func TestNeutronOptions(t *testing.T) {
	const vlans = "neutronML2Config.ml2_type_vlan.network_vlan_ranges: "
	checkEdits(t, "NeutronDeployment", map[string]string{
		vlans + `[a, "b:1:4094", "b:7:7"]`:                                           "",
		vlans + `["a:200:100"]`:                                                      "error...NAME:FIRST:LAST",
		vlans + `["a:1:4095"]`:                                                       "error...NAME:FIRST:LAST",
		"neutronML2Config.ml2_type_geneve.vni_ranges: 1-500":                         "error...FIRST:LAST",
		"neutronML2Config.ml2_type_geneve.max_header_size: 30":                       "error...at least 38",
		"neutronML2Config.ml2: {type_drivers: [flat]}":                               "error spec.neutronML2Config.ml2.type_drivers...has geneve",
		"neutronML2Config.ml2: {type_drivers: [vlan], tenant_network_types: [vlan]}": "",
		"neutronML2Config.ml2: {mechanism_drivers: [ovn, sriovnicswitch]}":           "",
		"neutronML2Config.ml2: {mechanism_drivers: [sriovnicswitch]}":                "error...without ovn",
		"neutronML2Config.ml2: {extension_drivers: [port_security]}":                 "",
		"neutronML2Config.ml2: {extension_drivers: [port_security]}\nneutronConfig.DEFAULT.service_plugins: ovn-router,qos": "error...does not start",
		"neutronConfig.DEFAULT.service_plugins: [router]":                                                                   "error...Use ovn-router",
		"neutronConfig.DEFAULT.service_plugins: [ovn-router, vpnaas]":                                                       "error...no plugin \"vpnaas\"",
		"neutronConfig.DEFAULT.dnsmasq_dns_servers: [192.0.2.1]":                                                            "warning...an agent that OVN replaces",
		`neutronConfig.service_providers.service_provider: ["A:b:c:default", "A:d:e:default"]`:                              "error...two default providers",
		`neutronConfig.service_providers.service_provider: "A:b:c,A:d:e"`:                                                   "error...Give a list",
	})
	onChart(t, "NeutronDeployment", func(s subject) {
		s = s.edited(`neutronConfig.service_providers.service_provider: ["A:b:c", "A:d:e:default"]`, "neutronML2Config.ml2: {extension_drivers: [port_security]}")
		testkit.Contains(s, s.valid().Output.Files["neutron-config"]["neutron.conf"].Text,
			"service_provider = A:b:c\nservice_provider = A:d:e:default\n", "service_plugins = ovn-router,trunk\n")
	})
}

func TestOptionsOfTheOtherServices(t *testing.T) {
	checkEdits(t, "CinderDeployment", map[string]string{
		"cinderConfig.DEFAULT.scheduler_default_filters: [CapacityFilter, DriverFiltre]": "error...Did you mean DriverFilter?",
		`backends.fast.rbd.backendConfig.extra_capabilities: "{tier: 1}"`:                "error spec.backends.fast.rbd.backendConfig.extra_capabilities...JSON",
		"cinderConfig.service_user.send_service_user_token: false":                       "error...service token",
	})
	checkEdits(t, "GlanceDeployment", map[string]string{
		"glanceConfig.DEFAULT.enabled_backends: {file: file, ceph: rbd, far: swfit}": "error...unknown type swfit",
		"glanceConfig.glance_store.rbd_store_chunk_size: 4":                          "error...Move it to the section ceph",
		"glanceConfig.DEFAULT.use_keystone_limits: true":                             "error...oslo_limit.auth_url",
	})
	checkEdits(t, "OctaviaDeployment", map[string]string{
		"octaviaConfig.api_settings.default_provider_driver: f5":            "error...not among enabled_provider_drivers",
		"octaviaConfig.health_manager.controller_ip_port_list: [192.0.2.1]": "error...ADDRESS:PORT",
	})
	onChart(t, "OctaviaDeployment", func(s subject) {
		testkit.Contains(s, fmt.Sprint(s.newFindings("octaviaConfig: {}\nnetworking.managementSubnetCIDR: 198.18.0.0/16")),
			"error spec.networking.managementSubnetCIDR", "amp_boot_network_list")
	})
	checkEdits(t, "DesignateDeployment", map[string]string{
		"database: {}\ndesignateConfig: {'service:central': {workers: 40}}": "warning spec.central.replicas...max_connections",
	})
}

func TestCachesFitTheirLimits(t *testing.T) {
	pool := func(size, limit string) string {
		return "mysqlConfig: {mysqld: {innodb-buffer-pool-size: " + size + "}}\nresources: {mariadb-galera: {limits: {memory: " + limit + "}}}"
	}
	checkEdits(t, "MySQLService", map[string]string{
		pool("2G", "2Gi"):        "error spec.mysqlConfig.mysqld.innodb-buffer-pool-size...do not fit",
		pool("1000m", "1Gi"):     "warning...do not fit",
		pool("1073741824", "2G"): "",
		pool("1G", "1.5Gi"):      "",
		"storageSize: 1Gi\nmysqlConfig: {mysqld: {innodb_log_file_size: 2G}}": "error...the whole volume",
		"backendCAIssuerRef: {name: ca}":                                      "error spec.backendCAIssuerRef...Remove it",
	})
	checkEdits(t, "MemcachedService", map[string]string{
		"memory: 512\nresources: {memcached: {limits: {memory: 512Mi}}}": "warning...544Mi",
		"memory: 512\nresources: {memcached: {limits: {memory: 600M}}}":  "",
	})
	onChart(t, "AMQPServer", func(s subject) {
		file := func(limits, name string) string {
			return s.edited("resources: {rabbitmq: {limits: " + limits + "}}").valid().Output.Files["sample-mq-config"][name].Text
		}
		testkit.Contains(s, file("{memory: 500M}", "rabbitmq.conf"), "raft.wal_max_size_bytes = 100000000\n")
		testkit.Equal(s, "whether a large broker's log is limited", strings.Contains(file("{memory: 4Gi}", "rabbitmq.conf"), "raft.wal"), false)
		testkit.Contains(s, file("{cpu: 1500m}", "rabbitmq-env.conf"), `+S 2"`)
	})
}

func readSchema(t *testing.T, name string) *optionschema.Schema {
	t.Helper()
	source, err := fs.ReadFile(windlass.Files, "helm_builder/options/"+name+".cue")
	testkit.Must(t, err)
	known, err := optionschema.Parse(source)
	testkit.Must(t, err)
	return known
}

// unusedPools are not started: uWSGI replaces the first kind, and no pod runs those privsep helpers.
var unusedPools = regexp.MustCompile(`^(DEFAULT\.(osapi_\w+_|metadata_)?workers|heat_api\.workers|api\.api_workers|` +
	`(privsep(_conntrack|_dhcp_release|_ovs_vsctl)?|vif_plug_linux_bridge_privileged|ceilometer_sys_admin)\.thread_pool_size)$`)

func TestNoPoolFollowsTheCPUs(t *testing.T) {
	eachChart(t, func(s subject) {
		service := strings.TrimPrefix(s.kind.Dir, "charts/")
		if found, _ := fs.Glob(windlass.Files, "helm_builder/options/"+service); found == nil {
			return
		}
		var files strings.Builder
		for _, o := range s.allObjects(s.valid()) {
			texts, _ := o.Object["stringData"].(map[string]any)
			for _, text := range texts {
				for key := range configfile.Read(configfile.Oslo, fmt.Sprint(text)).Options {
					files.WriteString(" " + key + " ")
				}
			}
		}
		for key, option := range readSchema(s.T, service+"/2025.1").Options {
			// Glance starts its helper only for the store cinder, which needs privileges that its pods lack.
			if option.FollowsCPUs && !unusedPools.MatchString(key) && service != "glance" && !strings.Contains(files.String(), " "+key+" ") {
				s.Errorf("no file sets %s", key)
			}
		}
	})
}

// A check that fails to evaluate would refuse a resource with no finding that helps its author.
func TestChecksEvaluateForAnyValue(t *testing.T) {
	values := []string{`""`, "[]", `[""]`, "a", `"a:b"`, `"(["`, `"{}"`, `"[1]"`, `"null"`, "0", "-1", "true", "{a: b}", `"1-"`, `"/"`, `"$host"`, "null"}
	quoted := regexp.MustCompile(`"(\w+\.\w+)"`)
	for kind, fields := range map[string][]string{
		"KeystoneDeployment": {"keystoneConfig"}, "NovaDeployment": {"novaConfig"}, "NovaComputeNode": {"novaComputeConfig"},
		"NeutronDeployment": {"neutronConfig"}, "CinderDeployment": {"cinderConfig"}, "GlanceDeployment": {"glanceConfig"},
		"OctaviaDeployment": {"octaviaConfig"}, "BarbicanDeployment": {"barbicanConfig"}, "ManilaDeployment": {"manilaConfig"},
	} {
		onChart(t, kind, func(s subject) {
			source := read(s.T, s.kind.Dir, "checks.cue") + read(s.T, "helm_builder/common/checks/nova.cue") + read(s.T, "helm_builder/common/checks/libraries/checks.cue")
			random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The test is seeded.
			for range 8 {
				edited := s.with(fields, map[string]any{})
				for _, key := range quoted.FindAllStringSubmatch(source, -1) {
					edited = edited.edited(fields[0] + "." + key[1] + ": " + values[random.IntN(len(values))])
				}
				if text := fmt.Sprint(edited.run().Findings); !strings.Contains(text, fields[0]) || strings.Contains(text, "could not be checked") {
					s.Errorf("the findings are %s", text)
				}
			}
		})
	}
}
