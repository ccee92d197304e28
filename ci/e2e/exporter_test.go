//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func isOfExporter(query string) bool { return strings.Contains(query, "openstack_") }

// checkExporter needs a cloud with a guest, with Cinder, and with examples/openstack-exporter.yaml.
func (c *cloud) checkExporter() {
	own := testkit.Objects(c.t, c.run("helm", "template", "windlass", operatorChart, "--namespace", operatorNamespace, "--set", "monitoring.enabled=true"))
	c.startPrometheus(c.scrapeJobs(c.Get(serviceMonitors+"/openstack-exporter")), own[object.Key{Group: "monitoring.coreos.com", Kind: "PrometheusRule", Name: "windlass"}])
	await := func(query string) { c.Eventually(query+" has a result", func() bool { return c.series(query) > 0 }) }

	c.step("the metrics of the dashboard and the alerts exist", func() {
		await("count(openstack_exporter_api_up == 1) == 6")
		alerts := testkit.Selectors(slices.Collect(maps.Values(testkit.AlertQueries(c.t, operatorChart)))...)
		for _, query := range slices.Concat(testkit.DashboardQueries(c.t, operatorChart, c.Name), alerts) {
			if isOfExporter(query) {
				await(query)
			}
		}
	})
	c.step("Prometheus sees an upload", func() {
		images := len(strings.Fields(c.openstack("image", "list", "-f", "value", "-c", "ID")))
		await(fmt.Sprint("openstack_glance_images == ", images))
		image := c.uploadBytes(512)
		await(fmt.Sprint("openstack_glance_images == ", images+1))
		c.openstack("image", "delete", image)
	})
	c.step("Prometheus sees a stopped compute service", func() {
		const state = `openstack_nova_agent_state{service="nova-compute", hostname="node2"}`
		signal := func(name string) {
			c.kubectl("exec", c.podOn("node2", "compute"), "--", "sh", "-c", "kill -"+name+" $(grep -ls ^nova-compute /proc/[0-9]*/comm | cut -d/ -f3)")
		}
		await(state + " == 1")
		signal("STOP")
		await(state + " == 0")
		await(`ALERTS{alertname="WindlassAgentDown", hostname="node2"}`)
		signal("CONT")
		await(state + " == 1")
	})
}
