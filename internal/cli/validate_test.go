package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// flow returns a resource of one line.
func flow(kind, metadata, spec string) string {
	group := map[bool]string{true: "yaook.cloud", false: "infra.yaook.cloud"}[strings.HasSuffix(kind, "Deployment") || strings.HasPrefix(kind, "Keystone")]
	return "{apiVersion: " + group + "/v1, kind: " + kind + ", metadata: {" + metadata + "}, spec: {" + spec + "}}"
}

// stream puts document n, counted from 0, on line 2n+2.
func stream(documents ...string) string { return "---\n" + strings.Join(documents, "\n---\n") + "\n" }

func TestValidateMessages(t *testing.T) {
	const (
		least  = `targetRelease: "2025.1", api: {ingress: {fqdn: a.example.org}}`
		login  = "user: app, passwordSecretKeyRef: {name: app}, serviceRef: {name: "
		entry  = "keystoneRef: {name: keystone}, servicename: s, servicetype: t, endpoints: "
		secret = "{apiVersion: v1, kind: Secret, metadata: {name: app}, "
		reads  = least + ", keystoneSecrets: [{secretName: app, items: [{key: size, path: /DEFAULT/max_token_size}]}]"
	)
	service := func(metadata, spec string) string { return flow("KeystoneDeployment", metadata, spec) }
	for name, tc := range map[string]struct {
		input string
		code  int
		want  []string
	}{
		"valid":                  {readExample(t), 0, nil},
		"empty input":            {"", 0, []string{"-:1: warning: the input holds no objects."}},
		"a region with a parent": {strings.Replace(readExample(t), "name: RegionOne", "{name: RegionOne, parent: Europe}", 1), 0, nil},
		"all at once, and nested findings once on the parent's path": {
			strings.NewReplacer("memory:", "memroy:", "expiration:", "expiraton:",
				"2Gi", "2Gi\n    tolerateNodeDown: true\n    mysqlConfig: {mysqld: {datadir: /x}}").Replace(readExample(t)), 1,
			[]string{
				"20: spec.database.tolerateNodeDown: warning: has no effect: a member that is down is always reported, and the database stays Available while it has a quorum.",
				`21: spec.database.mysqlConfig.mysqld.datadir: windlass must own mysqld.datadir, and sets it to "/var/lib/mysql/data". Remove the option.`,
				`26: spec.memcached.memroy: unknown field. Did you mean "memory"?`,
				"29: spec.keystoneConfig.token.expiraton: this release has no such option. Did you mean token.expiration? If the name is right, write it as expiraton! to insist.",
			},
		},
		"an error in a field that a nested resource gets": {stream(service("name: a", least+", issuerRef: {name: Bad}")), 1, []string{
			`2: spec.issuerRef.name: "Bad" is not valid here. Use lower-case letters, digits, '-' and '.'.`,
		}},
		"kinds": {stream(
			"{apiVersion: apps/v1, kind: Deployment}", "{apiVersion: mysql.example.org/v1, kind: MySQLUser}",
			flow("MagnumDeployment", "", ""), flow("NeutronL3Agent", "", ""), flow("KeystonDeployment", "", ""),
			"{apiVersion: yaook.cloud/v2, kind: KeystoneDeployment}", "{apiVersion: yaook.clod/v1, kind: MySQLService}",
		), 1, []string{
			`6: kind: warning: windlass does not have the kind "MagnumDeployment", so this resource was not checked.`,
			`8: kind: warning: windlass does not have the kind "NeutronL3Agent", so this resource was not checked.`,
			`10: kind: "KeystonDeployment" is not a kind. Did you mean "KeystoneDeployment"?`,
			`12: apiVersion: "yaook.cloud/v2" has no KeystoneDeployment. Use yaook.cloud/v1.`,
			`14: apiVersion: "yaook.clod/v1" has no MySQLService. Use infra.yaook.cloud/v1.`,
		}},
		"metadata": {stream(
			flow("MemcachedService", "name: a, namepsace: b, annotations: {windlass.dev/rotate: 1}", ""),
			flow("MemcachedService", "name: b, namespace: 7", ""),
		), 1, []string{
			"2: metadata.annotations.windlass.dev/rotate: is not text. Put the value in quotes.",
			`2: metadata.namepsace: unknown field. Did you mean "namespace"?`,
			"4: metadata.namespace: is not a valid name. Use at most 63 lower-case letters, digits and '-', and put a number in quotes.",
		}},
		"conflicting names": {stream(
			service("name: a", least), service("name: a, namespace: default", least), service("name: b", least),
			service("name: b, namespace: other", least), flow("MemcachedService", "name: a-keystone", ""),
		), 1, []string{
			"4: metadata.name: this KeystoneDeployment is also at <stdin>:2. Remove or rename one of the two.",
			"6: metadata.name: the namespace already has the KeystoneDeployment a, and can hold only one. Use another namespace, or delete one of the two.",
			"10: metadata.name: KeystoneDeployment a makes a MemcachedService of this name. Choose another name.",
		}},
		"logins": {stream(
			flow("MySQLService", "name: shared", "database: app"), secret+"stringData: {pasword: x}}",
			flow("MySQLUser", "name: a", login+"shraed}"), flow("MySQLUser", "name: b, namespace: other", login+"shraed}"),
			flow("MySQLUser", "name: c, namespace: other", login+"shraed}"),
		), 1, []string{
			`6: spec.serviceRef.name: warning: the input has no MySQLService shraed. Did you mean "shared"?`,
			`6: spec.passwordSecretKeyRef.key: warning: Secret app has no key password, so the operator will wait. Did you mean "pasword"?`,
			"10: spec.user: the login belongs to MySQLUser b. Choose another name.",
		}},
		"identity": {stream(
			service("name: keystone", least), flow("KeystoneUser", "name: a", "keystoneRef: {name: keystnoe}"),
			flow("KeystoneEndpoint", "name: a", entry+`{public: "https://a/%(tenant_id)s"}`),
			flow("KeystoneEndpoint", "name: b", entry+`{public: "https://b", admin: "https://b"}`),
			flow("KeystoneEndpoint", "name: c", entry+`{internal: "https://c/%20"}`),
		), 1, []string{
			`4: spec.keystoneRef.name: warning: the input has no KeystoneDeployment keystnoe. Did you mean "keystone"?`,
			"8: spec.endpoints.public: this endpoint belongs to KeystoneEndpoint a. Choose another region or service, or remove it from one of the two.",
			`10: spec.endpoints.internal: "https://c/%20" is not valid here. Give a URL of up to 225 characters with no login in it. ` +
				`Its path may hold %(project_id)s, %(tenant_id)s or %(user_id)s; write any other '%' twice.`,
		}},
		"a Secret that is not in the input": {stream(service("name: a", reads)), 0, nil},
		"a Secret that is encrypted":        {stream(service("name: a", reads), secret+"stringData: {size: ENC}, sops: {}}"), 0, nil},
		"a Secret without the key": {stream(service("name: a", reads), secret+"stringData: {other: x}}"), 0, []string{
			"2: spec.keystoneSecrets[0].items[0].key: warning: Secret app has no key size, so the operator will wait.",
		}},
		"a Secret that cannot be read": {stream(secret + "data: {size: s3cret!}}"), 0, []string{
			"2: kind: warning: this Secret cannot be read, so its values were not checked. Put each value in quotes; those under a Secret's data must be base64.",
		}},
		"a Secret with a bad value": {stream(service("name: a", reads), secret+"stringData: {size: s3cret}}"), 1, []string{
			"2: spec.keystoneSecrets[0].items[0]: the Secret's value does not fit this option. Give a whole number.",
		}},
	} {
		got := call(t, tc.input, "validate", "-f", "-")
		var lines []string
		for line := range strings.Lines(got.stderr) {
			lines = append(lines, strings.TrimPrefix(strings.TrimSpace(line), "<stdin>:"))
		}
		testkit.Equal(t, name, lines, tc.want)
		testkit.Equal(t, name+": exit code", got.code, tc.code)
	}
}

func TestValidateStrictAndJSON(t *testing.T) {
	input := stream(flow("MemcachedService", "name: a", "tls: false, trustIssuer: true"))
	const message = "has no effect without tls. Remove it, or set tls."
	testkit.Equal(t, "summary", call(t, input, "validate", "-f", "-").stdout, "Checked 1 resource: 0 faults, 1 warning.\n")

	got := call(t, input, "validate", "-f", "-", "--strict", "-o", "json")
	var problems []preview.Problem
	testkit.Must(t, json.Unmarshal([]byte(got.stdout), &problems))
	testkit.Equal(t, "exit code", got.code, 1)
	testkit.Equal(t, "problems", problems, []preview.Problem{{File: "<stdin>", Line: 2, Severity: "warning", Path: "spec.trustIssuer", Message: message}})
	testkit.Equal(t, "none", call(t, "", "validate", "-f", exampleFile, "--strict", "-o", "json").stdout, "[]\n")
}

func TestRender(t *testing.T) {
	input := strings.Replace(readExample(t), "  namespace: openstack\n", "", 1) +
		"  keystoneSecrets: [{secretName: ldap, items: [{key: word, path: /ldap/password}]}]\n" +
		stream("{apiVersion: v1, kind: Secret, metadata: {name: ldap}, data: {word: czNjcmV0}}")
	got := call(t, input, "render", "-f", "-", "-n", "cloud")
	objects, err := object.Parse(got.stdout)
	if err != nil || got.code != 0 {
		t.Fatal(err, got.stderr)
	}
	var keys string
	for _, o := range objects {
		keys += o.GetNamespace() + "/" + object.KeyOf(o).String() + "\n"
	}
	testkit.Contains(t, keys, "cloud/Secret keystone-admin\n", "cloud/Job keystone-db-sync\n",
		"cloud/MySQLUser keystone-keystone-0\n", "cloud/StatefulSet keystone-keystone-db\n")
	testkit.Contains(t, got.stdout, "password = s3cret\n", "//keystone_0:PLACEHOLDER@")
	testkit.Equal(t, "a second run", call(t, input, "render", "-f", "-", "-n", "cloud").stdout, got.stdout)

	if got := call(t, input+stream(flow("MySQLService", "name: a", "")), "render", "-f", "-"); got.code != 1 || got.stdout != "" {
		t.Errorf("with an error in the input, the exit code is %d and %d bytes are printed", got.code, len(got.stdout))
	}
}

func TestPostRender(t *testing.T) {
	const rendered = `---
# Source: mysql/templates/secrets.yaml
apiVersion: v1
kind: Secret
metadata: {name: config, annotations: {windlass.dev/config: "true", windlass.dev/layered: my.cnf}}
stringData:
  my.cnf: "{format: mariadb, chart: mysql, file: my.cnf, input: {}, user: {path: spec.mysqlConfig, options: {mysqld: {max_connections: 7}}}}"
---
apiVersion: batch/v1
kind: Job
metadata: {name: job, annotations: {windlass.dev/scheduling-keys: example.org/any}}
spec: {template: {spec: {volumes: [{name: config, secret: {secretName: config}}]}}}
`
	testkit.Contains(t, call(t, rendered, "post-render").stdout, "max_connections = ", "secretName: config-", "nodeSelectorTerms:")
	for input, want := range map[string]string{
		"":                  "there are no objects",
		rendered + rendered: "two objects have the same kind and name",
		strings.Replace(rendered, "max_connections", "datadir", 1): "error: spec.mysqlConfig.mysqld.datadir: windlass must own",
	} {
		if got := call(t, input, "post-render"); got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("got %+v, want a failure with %q", got, want)
		}
	}
}

func TestValidateComparesCindersCephUserWithNovas(t *testing.T) {
	cinder, err := os.ReadFile("../../examples/cinder.yaml")
	testkit.Must(t, err)
	validate := func(nova, option string) string {
		return call(t, strings.Replace(string(cinder), "rbd_pool: volumes", option, 1), "validate", "-n", "openstack", "-f", "-", "-f", "../../examples/"+nova).stderr
	}
	testkit.Equal(t, "findings of the examples", validate("nova.yaml", "rbd_pool: volumes"), "")
	testkit.Contains(t, validate("cloud/nova.yaml", "rbd_pool: volumes"), "spec.backends.ceph: warning: no hypervisor has the key of its Ceph user")
	testkit.Contains(t, validate("nova.yaml", "rbd_secret_uuid: 0f0e0d0c-0b0a-4908-8706-050403020100"), "no hypervisor has the key")
}

func TestValidateSeesNumbersThatYAMLChanges(t *testing.T) {
	for options, want := range map[string]string{
		"ldap: {user: 0012}":        "ldap.user: warning: YAML reads this value as a number and changes its digits",
		"ldap: {user: 2.0}":         "Put it in quotes.",
		"ldap: {user: 0x1F}":        "Put it in quotes.",
		"mine: {list!: [1, 1_000]}": "mine.list![1]: warning: YAML reads",
		"ldap: {page_size: 010}":    "ldap.page_size: warning: YAML reads a number with a leading zero as octal",
		"ldap: {user: 12, suffix: '0012', page_size: 0x10, pool_retry_delay: 2.0}": "",
	} {
		got := call(t, flow("KeystoneDeployment", "name: a", `targetRelease: "2025.1", api: {ingress: {fqdn: a.example.org}}, keystoneConfig: {`+options+"}"),
			"validate", "--strict", "-f", "-")
		if (got.code == 0) != (want == "") || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want %q", options, got, want)
		}
	}
}
