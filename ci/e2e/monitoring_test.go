//go:build e2e

// Images: rabbitmq:4.0 prometheus:2
// Covers: charts/operator images/mysqld-exporter

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

const (
	operatorChart   = "../../charts/operator"
	serviceMonitors = "servicemonitors.monitoring.coreos.com"
)

func TestMonitoring(t *testing.T) {
	c := newCloudIn(t, os.Getenv("E2E_NAMESPACE"))
	c.InstallCRDs("monitoring.coreos.com", "servicemonitors")
	c.Apply(`{apiVersion: infra.yaook.cloud/v1, kind: AMQPServer, metadata: {name: bus}, spec: {storageSize: 2Gi}}
---
{apiVersion: infra.yaook.cloud/v1, kind: MemcachedService, metadata: {name: plain}, spec: {replicas: 1, memory: 16, tls: false}}`)
	c.installSmall(`spec: {api: {internal: {ingress: {fqdn: keystone.internal.example.com}}}, database: {backup: {schedule: "0 0 29 2 *"}}}`)
	c.WaitReady("amqpserver/bus")
	c.WaitReady("memcachedservice/plain")
	c.step("a backup is taken", func() { c.backupCommand("now", "keystone-keystone") })
	c.step("every port that a monitor names is scraped", c.scrapeAll)
	c.step("the metrics of the dashboard and the alerts exist", c.checkQueries)
	c.step("a failed exporter leaves its pod ready", c.killExporter)
	c.step("a lost broker raises the alert", func() {
		alert := fmt.Sprintf(`ALERTS{alertname="WindlassQuorumLost", namespace=%q, name="bus"}`, c.Name)
		if c.series(alert) > 0 {
			t.Fatal("it is raised already")
		}
		// Without the cordon, the broker can be back between two scrapes.
		c.kubectl("cordon", "--selector", "infra.yaook.cloud/any")
		uncordon := func() { c.kubectl("uncordon", "--selector", "infra.yaook.cloud/any") }
		defer uncordon()
		c.Delete("pod/bus-mq-0")
		c.Eventually("the alert is pending", func() bool { return c.series(alert) > 0 })
		uncordon()
		c.Eventually("the alert is over", func() bool { return c.series(alert) == 0 })
	})
}

func (c *cloud) scrapeAll() {
	own := testkit.Objects(c.t, c.run("helm", "template", "windlass", operatorChart, "--namespace", operatorNamespace, "--set", "monitoring.enabled=true"))
	key := func(kind string) object.Key {
		return object.Key{Group: "monitoring.coreos.com", Kind: kind, Name: "windlass"}
	}
	jobs := c.scrapeJobs(own[key("ServiceMonitor")])
	var plain []string
	for _, monitor := range c.List(serviceMonitors) {
		jobs = append(jobs, c.scrapeJobs(&monitor)...)
	}
	for _, job := range jobs {
		if job.Scheme != "https" || job.TLS.CA == "" {
			plain = append(plain, job.Name)
		}
	}
	testkit.Equal(c.t, "monitors", len(jobs), 9)
	testkit.Equal(c.t, "monitors without TLS", plain, []string{"windlass/metrics", "plain-memcached/metrics"})
	c.startPrometheus(jobs, own[key("PrometheusRule")])

	// On a busy machine a scrape can time out, so one that has worked is enough.
	reached := map[string]bool{}
	c.Eventually("each target has been scraped", func() bool {
		var data struct {
			ActiveTargets []struct{ ScrapePool, ScrapeURL, Health, LastError string }
		}
		c.queryPrometheus("targets", &data)
		for _, target := range data.ActiveTargets {
			if !reached[target.ScrapeURL] && target.Health != "unknown" {
				c.t.Log(target.ScrapePool, target.ScrapeURL, target.Health, target.LastError)
			}
			reached[target.ScrapeURL] = reached[target.ScrapeURL] || target.Health == "up"
		}
		return len(reached) >= len(jobs) && !slices.Contains(slices.Collect(maps.Values(reached)), false)
	})
	c.t.Logf("%d series in all", c.series(`{job!=""}`))
	c.Eventually("the exporters reach their servers", func() bool { return c.series("mysql_up == 1 or memcached_up == 1") == 3 })
}

func (c *cloud) checkQueries() {
	c.checkToken()
	c.Eventually("the client's requests are counted, and the cache's reads", func() bool {
		return c.series(`rate(haproxy_backend_http_responses_total{job="keystone-api-metrics", endpoint="https", code="2xx"}[5m]) > 0`) > 0 &&
			c.series(`memcached_commands_total{command="get"} > 0`) > 0
	})
	alerts := testkit.Selectors(slices.Collect(maps.Values(testkit.AlertQueries(c.t, operatorChart)))...)
	// The shipped RabbitMQ has this metric under its older name.
	alerts = slices.DeleteFunc(alerts, func(selector string) bool { return selector == "erlang_vm_atoms" })
	// This cloud has no OVN and no hypervisors. The scenarios traffic and fencing check that those metrics exist.
	alerts = slices.DeleteFunc(alerts, func(selector string) bool {
		return strings.HasPrefix(selector, "ov") || strings.HasPrefix(selector, "windlass_hypervisor_")
	})
	// The scenario metering checks the exporter's.
	alerts = slices.DeleteFunc(alerts, isOfExporter)
	panels := slices.DeleteFunc(testkit.DashboardQueries(c.t, operatorChart, c.Name), isOfExporter)
	c.t.Logf("%d queries of the dashboard, and %d selectors of the alerts", len(panels), len(alerts))
	for _, query := range slices.Concat(panels, alerts) {
		c.Eventually(query+" has a result", func() bool { return c.series(query) > 0 })
	}
	c.Eventually("no alert is raised", func() bool {
		return c.series(fmt.Sprintf(`ALERTS{namespace=%q} or ALERTS{alertname="WindlassOperatorDown"}`, c.Name)) == 0
	})
}

func (c *cloud) killExporter() {
	before := c.containerIDs(dbPod)
	exporter := func() string {
		children := c.kubectl("exec", dbPod, "--container", "mysqld-exporter", "--", "sh", "-c", "grep -ls ^prometheus /proc/[0-9]*/comm || true")
		return strings.TrimSuffix(strings.TrimPrefix(children, "/proc/"), "/comm")
	}
	first := exporter()
	c.kubectl("exec", dbPod, "--container", "mysqld-exporter", "--", "sh", "-c", "kill -KILL "+first)
	c.Eventually("it runs again", func() bool { return !slices.Contains([]string{"", first}, exporter()) })
	testkit.Equal(c.t, "containers", c.containerIDs(dbPod), before)
}
