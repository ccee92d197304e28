//go:build e2e

// Images: rabbitmq:4.0 prometheus:2

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/testkit"
)

const (
	operatorChart   = "../../charts/operator"
	serviceMonitors = "servicemonitors.monitoring.coreos.com"
)

func TestMonitoring(t *testing.T) {
	c := newCloud(t)
	c.InstallCRDs("monitoring.coreos.com", "servicemonitors")
	c.Apply(`{apiVersion: infra.yaook.cloud/v1, kind: AMQPServer, metadata: {name: bus}, spec: {storageSize: 2Gi}}
---
{apiVersion: infra.yaook.cloud/v1, kind: MemcachedService, metadata: {name: plain}, spec: {replicas: 1, memory: 16}}`)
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
		c.Delete("pod/bus-mq-0")
		c.Eventually("the alert is pending", func() bool { return c.series(alert) > 0 })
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

	type target struct{ ScrapePool, ScrapeURL, Health, LastError string }
	var data struct{ ActiveTargets []target }
	c.Eventually("each target has been tried", func() bool {
		c.askPrometheus("targets", &data)
		return len(data.ActiveTargets) >= len(jobs) && !slices.ContainsFunc(data.ActiveTargets, func(t target) bool { return t.Health == "unknown" })
	})
	for _, t := range data.ActiveTargets {
		if c.t.Logf("%s %s is %s", t.ScrapePool, t.ScrapeURL, t.Health); t.Health != "up" {
			c.t.Error(t.LastError)
		}
	}
	c.t.Logf("%d series in all", c.series(`{job!=""}`))
	testkit.Equal(c.t, "exporters that reach their servers", c.series("mysql_up == 1")+c.series("memcached_up == 1"), 3)
}

func (c *cloud) checkQueries() {
	c.checkToken()
	c.Eventually("the client's requests are counted, and the cache's reads", func() bool {
		return c.series(`rate(haproxy_backend_http_responses_total{job="keystone-api-metrics", endpoint="https", code="2xx"}[1m]) > 0`) > 0 &&
			c.series(`memcached_commands_total{command="get"} > 0`) > 0 && c.series("count_over_time(up[2m]) < 2") == 0
	})
	alerts := testkit.Selectors(slices.Collect(maps.Values(testkit.AlertQueries(c.t, operatorChart)))...)
	panels := testkit.DashboardQueries(c.t, operatorChart, c.Name)
	c.t.Logf("%d queries of the dashboard, and %d selectors of the alerts", len(panels), len(alerts))
	for _, query := range slices.Concat(panels, alerts) {
		if c.series(query) == 0 {
			c.t.Errorf("%s has no result", query)
		}
	}
	testkit.Equal(c.t, "alerts", c.series(fmt.Sprintf(`ALERTS{namespace=%q} or ALERTS{alertname="WindlassOperatorDown"}`, c.Name)), 0)
}

func (c *cloud) killExporter() {
	before := c.processes(dbPod)
	exporter := func() string {
		children := c.kubectl("exec", dbPod, "--container", "mysqld-exporter", "--", "sh", "-c", "grep -ls ^prometheus /proc/[0-9]*/comm || true")
		return strings.TrimSuffix(strings.TrimPrefix(children, "/proc/"), "/comm")
	}
	first := exporter()
	c.kubectl("exec", dbPod, "--container", "mysqld-exporter", "--", "sh", "-c", "kill -KILL "+first)
	c.Eventually("it runs again", func() bool { return !slices.Contains([]string{"", first}, exporter()) })
	testkit.Equal(c.t, "containers", c.processes(dbPod), before)
}
