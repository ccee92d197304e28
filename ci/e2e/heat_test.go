//go:build e2e

// Images: heat:2025.1 rabbitmq:4.0 traefik:3

package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/rand"
)

const heat = "heatdeployment/heat"

// Heat encrypts the string. The policy gets a user in Heat's domain, and acts through the stack's trust.
const stackTemplate = `
heat_template_version: 2018-08-31
resources:
  word: {type: OS::Heat::RandomString}
  group:
    type: OS::Heat::AutoScalingGroup
    properties: {min_size: 1, max_size: 9, resource: {type: OS::Heat::RandomString}}
  grow:
    type: OS::Heat::ScalingPolicy
    properties: {adjustment_type: change_in_capacity, scaling_adjustment: 1, auto_scaling_group_id: {get_resource: group}}
outputs:
  word: {value: {get_attr: [word, value]}}
  size: {value: {get_attr: [group, current_size]}}
  signed_url: {value: {get_attr: [grow, alarm_url]}}
`

func TestHeat(t *testing.T) {
	c := newSharedCloud(t)
	c.checkHeat()
	stack := c.createStack()
	c.step("the CloudFormation API answers", func() {
		// This release cannot have Keystone check a signature. heat-upgrade tries one on the later ones.
		if answer := c.post("https://heat-cfn.example.com/v1/?Action=ListStacks"); !strings.Contains(answer, "<Code>IncompleteSignature</Code>") {
			t.Errorf("a request with no signature gives %s", answer)
		}
	})
	c.step("a rotation keeps the trustee, and the trust works", func() {
		trustee := func() string {
			return c.openstack("user", "show", "heat-heat-trustee."+c.Name+".cluster.local", "-f", "value", "-c", "id")
		}
		id, password := trustee(), c.Secret("heat-heat-trustee-keystone-login")["password"]
		stop := c.startLoad(c.stacksURL())
		c.run("windlass", "rotate", "HeatDeployment", "heat", "--namespace", c.Name, "--wait")
		stop()
		if trustee() != id || c.Secret("heat-heat-trustee-keystone-login")["password"] == password {
			t.Error("the trustee must keep its ID and get a new password")
		}
		stack.checkIntact()
	})
	c.step("only running engines have a record", func() {
		c.sharedSQL(`INSERT INTO heat.service (id, engine_id, host, hostname, ` + "`binary`" + `, topic, report_interval, created_at)
			VALUES (UUID(), UUID(), 'crashed', 'crashed', 'heat-engine', 'engine', 60, '2020-01-01')`)
		if !slices.Contains(c.engineRecords(), "crashed") {
			t.Error("the crashed engine has no record to begin with")
		}
		c.runCronJob("heat-service-cleanup")
		c.checkEngineRecords()
	})
	c.step("the queues of engines expire", func() { c.checkExpiringQueues("heat-heat", "engine", "engine_worker", "heat-engine-listener") })
	c.step("a deleted stack is purged when its time has come", func() {
		stack.delete()
		row := "heat.stack WHERE name = '" + stack.name + "'"
		c.sharedSQL("UPDATE heat.stack SET deleted_at = '2020-01-01' WHERE name LIKE '" + stack.name + "%'")
		before := c.sharedSQL("SELECT COUNT(*) FROM " + row)
		c.runCronJob("heat-db-cleanup")
		if after := c.sharedSQL("SELECT COUNT(*) FROM " + row); before != "1" || after != "0" {
			t.Errorf("the stack had %s rows, and has %s", before, after)
		}
	})
	c.step("no secret shows", c.checkNoSecretShows)
}

func (c *cloud) checkHeat() {
	c.add("heat")
	c.step("a stack is created and deleted", func() { c.createStack().delete() })
}

// sharedSQL runs a statement on the shared server as its administrator.
func (c *cloud) sharedSQL(statement string) string {
	c.t.Helper()
	return c.kubectl("exec", "cloud-db-0", "--", "sh", "-c",
		`MYSQL_PWD=$(cat /etc/windlass/admin/password) mariadb -u yaook-sys-maint -Nse "$0"`, statement)
}

func (c *cloud) stacksURL() string {
	return "https://heat-api." + c.Name + ".svc:8004/v1/" + c.openstack("token", "issue", "-f", "value", "-c", "project_id") + "/stacks"
}

type heatStack struct {
	*cloud
	name, word string
	size       int
}

func (c *cloud) startStack(template string, flags ...string) *heatStack {
	c.t.Helper()
	s := &heatStack{cloud: c, name: "stack-" + rand.String(5), size: 1}
	_, err := c.try(template, "../openstack", append([]string{"--os-interface=public", "stack", "create", "--template=/dev/stdin", s.name}, flags...)...)
	must(c.t, err)
	return s
}

func (c *cloud) createStack() *heatStack {
	c.t.Helper()
	s := c.startStack(stackTemplate, "--wait")
	if s.word = s.output("word"); len(s.word) != 32 {
		c.t.Errorf("the stack's random string is %q", s.word)
	}
	return s
}

func (s *heatStack) output(name string) string {
	s.t.Helper()
	return s.public("stack", "output", "show", s.name, name, "-f", "value", "-c", "output_value")
}

// checkIntact reads what Heat has encrypted, and has it act through the stack's trust.
func (s *heatStack) checkIntact() {
	s.t.Helper()
	if got := s.output("word"); got != s.word {
		s.t.Errorf("the stack's string was %q, and is %q", s.word, got)
	}
	s.public("stack", "resource", "signal", s.name, "grow")
	s.awaitGrowth()
}

func (s *heatStack) awaitGrowth() {
	s.t.Helper()
	s.size++
	// The policy ignores a signal until it has finished with the last one.
	s.Eventually("the policy has finished", func() bool {
		return s.sharedSQL("SELECT COUNT(*) FROM heat.event JOIN heat.stack ON stack.id = stack_id WHERE stack.name = '"+s.name+
			"' AND resource_action = 'SIGNAL'") == strconv.Itoa(s.size-1)
	})
	s.Eventually("the group has grown", func() bool { return s.output("size") == strconv.Itoa(s.size) })
}

func (s *heatStack) delete() {
	s.t.Helper()
	s.public("stack", "delete", "--yes", "--wait", s.name)
	if left := s.public("stack", "list", "-f", "value", "-c", "Stack Name"); strings.Contains(left, s.name) {
		s.t.Errorf("stack %s is still listed", s.name)
	}
}

// post returns the status and the body of the answer.
func (c *cloud) post(url string) string {
	c.t.Helper()
	return c.kubectl("exec", "openstack-client", "--", "python3", "-c",
		`import os, sys, requests; r = requests.post(sys.argv[1], verify=os.environ["OS_CACERT"]); print(r.status_code, r.text)`, url)
}

// checkCFN signals as an instance or an alarm does: through the ingress, with a signed URL and no token.
func (c *cloud) checkCFN(stack *heatStack) {
	c.t.Helper()
	url := stack.output("signed_url")
	if !strings.HasPrefix(url, "https://heat-cfn.example.com") {
		c.t.Fatalf("the policy's URL is %s", url)
	}
	if answer := c.post(url); answer != "200" {
		c.t.Fatalf("the signed URL gives %s", answer)
	}
	stack.awaitGrowth()
}

func (c *cloud) engineRecords() []string {
	hosts := strings.Fields(c.public("orchestration", "service", "list", "-f", "value", "-c", "Hostname"))
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

func (c *cloud) checkEngineRecords() {
	c.t.Helper()
	if records, pods := c.engineRecords(), c.podNames("heat-engine"); !slices.Equal(records, pods) {
		c.t.Errorf("there are records of %v, and the engines are %v", records, pods)
	}
}

func (c *cloud) podNames(prefix string) (names []string) {
	for _, pod := range c.List("pod/" + prefix) {
		names = append(names, pod.GetName())
	}
	slices.Sort(names)
	return names
}

// checkExpiringQueues asks the broker: a queue that is named after a pod or a process must expire, and a topic's own must not.
func (c *cloud) checkExpiringQueues(virtualHost string, topics ...string) {
	c.t.Helper()
	seen := map[string]bool{}
	table := c.kubectl("exec", "bus-mq-0", "--", "rabbitmqctl", "list_queues", "--silent", "--vhost", virtualHost,
		"name", "effective_policy_definition", "arguments")
	for line := range strings.Lines(table) {
		name := strings.Fields(line)[0]
		topic, _, _ := strings.Cut(name, ".")
		seen[topic] = seen[topic] || topic != name
		if expires := strings.Contains(line, "expires"); expires == slices.Contains(topics, name) {
			c.t.Errorf("queue %s expires: %t", name, expires)
		}
	}
	for _, topic := range topics {
		if !seen[topic] {
			c.t.Errorf("there is no queue %s.*", topic)
		}
	}
}
