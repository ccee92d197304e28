//go:build e2e

// Images: barbican:2025.1 rabbitmq:4.0 traefik:3

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/status"
	"github.com/windlass-operator/windlass/internal/testkit"
)

const (
	robot     = "keystoneuser/robot"
	robotUser = `{apiVersion: yaook.cloud/v1, kind: KeystoneUser, metadata: {name: robot}, spec: {keystoneRef: {name: keystone}}}`

	weather      = "keystoneendpoint/weather"
	weatherEntry = `
apiVersion: yaook.cloud/v1
kind: KeystoneEndpoint
metadata: {name: weather}
spec:
  keystoneRef: {name: keystone}
  region: {name: Hill Top, parent: Hills}
  servicename: weather
  servicetype: forecast
  endpoints: {public: "https://weather.example.com/v1/%(tenant_id)s", internal: "https://weather.internal"}`
)

func TestIdentity(t *testing.T) {
	c := newSharedCloud(t)
	var id string
	var checkRepaired func()
	c.step("a bare user logs in with its Secret", func() { id = c.addRobot() })
	c.step("endpoints in a child region", c.addWeather)
	c.step("drift", func() { checkRepaired = c.causeDrift(id) })
	c.step("a service in a second namespace", c.checkVisitor)
	c.step("the drift is repaired with no event to tell of it", checkRepaired)
	c.step("a check that finds nothing ends no token", c.checkTokenOutlastsCheck)
	c.step("a deleted user is disabled, and comes back with its ID", func() { c.checkReturn(id) })
	c.step("a user that administers a domain", c.checkDomainUser)
	c.step("a purge deletes the user, and a deletion the endpoints", c.checkNothingLeft)
}

// idcreds returns the login in a KeystoneUser's Secret.
func (c *cloud) idcreds(user string) map[string]string {
	return c.Secret(c.List("secret/" + user + "-idcreds-")[0].GetName())
}

// withLogin runs the client with a login in place of the administrator's.
func (c *cloud) withLogin(login map[string]string, command string) (string, error) {
	line := "env -u OS_PROJECT_NAME -u OS_PROJECT_DOMAIN_NAME OS_PASSWORD=$PASSWORD"
	for name, value := range login {
		if name != "OS_PASSWORD" {
			line += " " + name + "=" + value
		}
	}
	return c.withPassword("openstack-client", login["OS_PASSWORD"], line+" openstack "+command)
}

// asKeystoneUser is withLogin for a command that must work.
func (c *cloud) asKeystoneUser(user, command string) string {
	c.t.Helper()
	output, err := c.withLogin(c.idcreds(user), command)
	must(c.t, err)
	return output
}

func (c *cloud) wantRefused(login map[string]string) {
	c.t.Helper()
	if _, err := c.withLogin(login, "token issue"); err == nil || !strings.Contains(err.Error(), "401") {
		c.t.Errorf("the login of %s gives: %v", login["OS_USERNAME"], err)
	}
}

func sortedLines(text string) []string { return slices.Sorted(slices.Values(strings.Split(text, "\n"))) }

func (c *cloud) addRobot() (id string) {
	c.Apply(robotUser)
	c.WaitReady(robot)
	id = c.openstack("user", "show", "robot."+c.Name+".cluster.local", "-f", "value", "-c", "id")
	c.checkRobotsRoles(id)
	return id
}

func (c *cloud) checkRobotsRoles(id string) {
	c.t.Helper()
	roles := c.asKeystoneUser("robot", "role assignment list --names -f value -c Role -c Project --user "+id)
	testkit.Equal(c.t, "roles", sortedLines(roles), []string{"admin service@Default", "service service@Default"})
}

func (c *cloud) addWeather() {
	c.Apply(weatherEntry)
	c.WaitReady(weather)
	testkit.Equal(c.t, "parent", c.openstack("region", "show", "Hill Top", "-f", "value", "-c", "parent_region"), "Hills")
	c.checkWeather()
}

// checkWeather reads the catalog as a client gets it, with the project's ID filled in.
func (c *cloud) checkWeather() {
	c.t.Helper()
	var service struct {
		Endpoints []struct{ Region, Interface, URL string }
	}
	must(c.t, json.Unmarshal([]byte(c.openstack("catalog", "show", "forecast", "-f", "json")), &service))
	var got []string
	for _, e := range service.Endpoints {
		got = append(got, e.Region+" "+e.Interface+" "+e.URL)
	}
	slices.Sort(got)
	project := c.openstack("token", "issue", "-f", "value", "-c", "project_id")
	testkit.Equal(c.t, "endpoints", got, []string{"Hill Top internal https://weather.internal", "Hill Top public https://weather.example.com/v1/" + project})
}

func (c *cloud) causeDrift(id string) (checkRepaired func()) {
	endpoints := strings.Fields(c.openstack("endpoint", "list", "--service", "forecast", "-f", "value", "-c", "ID"))
	c.openstack("endpoint", "delete", endpoints[0])
	c.openstack("endpoint", "set", endpoints[1], "--disable", "--url", "https://wrong.example.com")
	c.openstack("endpoint", "create", "forecast", "public", "https://double.example.com", "--region", "Hill Top")
	c.openstack("role", "remove", "--user", id, "--project", "service", "service")
	c.openstack("user", "set", id, "--disable", "--password", "not the one in the Secret")

	told := func(reference, change string) bool {
		selector := "reason=KeystoneChanged,involvedObject.uid=" + string(c.Get(reference).GetUID())
		return strings.Contains(c.kubectl("get", "events", "--field-selector", selector, "-o", "jsonpath={.items[*].message}"), change)
	}
	return func() {
		c.Eventually("Events tell of the repairs", func() bool { return told(robot, "set the password") && told(weather, "updated the") })
		c.checkRobotsRoles(id)
		c.Patch(weather, `metadata: {annotations: {checked: again}}`)
		c.checkWeather()
	}
}

func (c *cloud) checkTokenOutlastsCheck() {
	token := c.asKeystoneUser("robot", "token issue -f value -c id")
	c.Patch(robot, `spec: {createRoles: [reader]}`)
	c.WaitReady(robot)
	_, err := c.withPassword("openstack-client", token,
		"env -i HOME=/tmp OS_CACERT=$OS_CACERT OS_AUTH_TYPE=admin_token OS_ENDPOINT=$OS_AUTH_URL OS_TOKEN=$PASSWORD /usr/bin/openstack region list")
	must(c.t, err)
}

func (c *cloud) checkReturn(id string) {
	old := c.idcreds("robot")
	c.Delete(robot)
	c.WaitGone(robot)
	c.wantRefused(old)
	c.Eventually("its Secret is gone", func() bool { return len(c.List("secret/robot-idcreds-")) == 0 })
	testkit.Equal(c.t, "ID", c.addRobot(), id)
	c.wantRefused(old)
}

func (c *cloud) checkDomainUser() {
	c.Apply(`{apiVersion: yaook.cloud/v1, kind: KeystoneUser, metadata: {name: warden},
		spec: {keystoneRef: {name: keystone}, domain: park, createRoles: [park_guest]}}`)
	c.WaitReady("keystoneuser/warden")
	id := c.asKeystoneUser("warden", "token issue -f value -c user_id")
	c.run("windlass", "rotate", "KeystoneUser", "warden", "--namespace", c.Name, "--wait")
	testkit.Equal(c.t, "ID", c.asKeystoneUser("warden", "token issue -f value -c user_id"), id)
	c.openstack("role", "delete", "park_guest")
}

func (c *cloud) checkNothingLeft() {
	for _, reference := range []string{robot, "keystoneuser/warden", weather} {
		c.Delete(reference)
		c.WaitGone(reference)
	}
	c.run("windlass", "purge", "KeystoneUser", "robot", "--namespace", c.Name, "--yes")
	c.run("windlass", "purge", "KeystoneUser", "warden", "--namespace", c.Name, "--yes")
	for kind, gone := range map[string]string{"user": `robot.` + c.Name, "service": "forecast", "region": "Hill"} {
		if list := c.openstack(kind, "list", "-f", "value"); strings.Contains(list, gone) {
			c.t.Errorf("the list of %ss still has %s:\n%s", kind, gone, list)
		}
	}
	testkit.Equal(c.t, "users in the domain", c.openstack("user", "list", "--domain", "park", "-f", "value"), "")
}

// checkVisitor runs Barbican in another namespace, as a region of its own.
func (c *cloud) checkVisitor() {
	v := newCloud(c.t)
	v.Patience = c.Patience
	ca := c.Field("configmap/keystone-ca-certificates", "data", "ca-bundle.crt")
	v.Apply(sharedServers + fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: home}, stringData: {password: %q}}
---
apiVersion: yaook.cloud/v1
kind: ExternalKeystoneDeployment
metadata: {name: home}
spec: {authURL: "https://keystone.%s.svc:5000/v3", username: yaook-sys-maint, passwordRef: {name: home}, interface: admin, caCertificates: [%q]}`,
		c.Secret("keystone-admin")["OS_PASSWORD"], c.Name, ca))
	v.WaitReady("externalkeystonedeployment/home")
	// The client there also has to trust Barbican.
	v.Eventually("the namespace has its CA", func() bool { return v.Secret("windlass-ca") != nil })
	v.Patch("externalkeystonedeployment/home", fmt.Sprintf("spec: {caCertificates: [%q, %q]}", ca, v.Secret("windlass-ca")["tls.crt"]))
	v.add("barbican", "spec: {keystoneRef: {kind: ExternalKeystoneDeployment, name: home}, region: {name: Away, parent: RegionOne}}")

	secret := func(args ...string) string {
		return v.openstack(append([]string{"--os-region-name", "Away", "secret"}, args...)...)
	}
	link := secret("store", "--payload", "from afar", "-f", "value", "-c", "Secret href")
	c.Apply(`{apiVersion: yaook.cloud/v1, kind: KeystoneEndpoint, metadata: {name: rival}, spec: {keystoneRef: {name: keystone},
		region: {name: Away}, servicename: barbican, servicetype: key-manager, endpoints: {admin: "https://rival.example.com"}}}`)
	c.WaitFor("keystoneendpoint/rival", status.InvalidConfiguration, "belongs to KeystoneEndpoint "+v.Name+"/")
	c.Delete("keystoneendpoint/rival")

	v.step("its passwords rotate under load", v.rotateBarbican)
	testkit.Equal(c.t, "the secret", secret("get", "--payload", link, "-f", "value"), "from afar")
	v.checkNoSecretShows()

	v.Delete(barbican)
	v.Eventually("its users and pods are gone", func() bool {
		return len(v.Versions("barbicandeployment", "keystoneuser", "keystoneendpoint", "memcachedservice", "pod/barbican")) == 0
	})
	testkit.Says(c.t, v.run("windlass", "purge", "BarbicanDeployment", "barbican", "--namespace", v.Name, "--yes"), "deleted user barbican-barbican-0.")
	if left := c.openstack("user", "list", "-f", "value") + c.openstack("region", "list", "-f", "value"); strings.Contains(left, v.Name) || strings.Contains(left, "Away") {
		c.t.Errorf("its users or its region are left:\n%s", left)
	}
	must(c.t, c.client.Delete(c.t.Context(), c.Get("namespace/"+v.Name)))
}

func (c *cloud) rotateBarbican() {
	old := c.idcreds("barbican-barbican-0")
	stop := c.startLoad("https://barbican-api." + c.Name + ".svc:9311/v1/secrets")
	c.run("windlass", "rotate", "BarbicanDeployment", "barbican", "--namespace", c.Name, "--wait")
	for _, kind := range []string{"keystoneuser", "mysqluser", "amqpuser"} {
		if users := c.List(kind); len(users) != 1 || !strings.HasSuffix(users[0].GetName(), "-1") {
			c.t.Errorf("after the rotation there are %d of the kind %s, or an old one", len(users), kind)
		}
	}
	c.wantRefused(old)
	stop()
}
