package integration

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testkit"
)

// gauges returns the highest value of each of the operator's metrics, among the series with these values of labels.
func gauges(t *testing.T, labelValues ...string) map[string]float64 {
	t.Helper()
	families, err := metrics.Registry.Gather()
	testkit.Must(t, err)
	values := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			missing := slices.Clone(labelValues)
			for _, label := range series.GetLabel() {
				missing = slices.DeleteFunc(missing, func(value string) bool { return value == label.GetValue() })
			}
			if len(missing) == 0 {
				values[family.GetName()] = max(values[family.GetName()], series.GetGauge().GetValue())
			}
		}
	}
	return values
}

func TestTheMetricsOfTheAlertsAndTheDashboard(t *testing.T) {
	const chart = "../../charts/operator"
	site := withKeystone(t)
	site.Patch(keystone, `spec: {database: {backup: {schedule: "0 0 29 2 *"}}}`)
	site.Eventually("a backup is due", func() bool { return gauges(t, site.Name)["windlass_backup_due_timestamp_seconds"] > 0 })
	site.WaitReady(keystone)
	values := gauges(t, site.Name)
	queries := slices.AppendSeq(testkit.DashboardQueries(t, chart, site.Name), maps.Values(testkit.AlertQueries(t, chart)))
	for _, selector := range testkit.Selectors(queries...) {
		name, _, _ := strings.Cut(selector, "{")
		// TestHypervisors checks the metrics of fencing.
		if _, exists := values[name]; !exists && strings.HasPrefix(name, "windlass_") && !strings.HasPrefix(name, "windlass_hypervisor_") {
			t.Errorf("the operator has no metric %s", name)
		}
	}
	testkit.Equal(t, "quorum", values["windlass_quorum"], 1)
	testkit.Equal(t, "upgrade", values["windlass_upgrade_in_progress"], 0)
	testkit.Equal(t, "due", time.Unix(int64(values["windlass_backup_due_timestamp_seconds"]), 0).UTC().Format("01-02 15:04"), "02-29 00:00")
	expiry := time.Unix(int64(gauges(t, site.Name, "keystone-api-external-tls")["windlass_certificate_expiry_timestamp_seconds"]), 0)
	testkit.Equal(t, "days that a certificate has", time.Until(expiry).Round(24*time.Hour), 90*24*time.Hour)

	inProgress := func() float64 { return gauges(t, site.Name)["windlass_upgrade_in_progress"] }
	site.Pods.SetBehavior(forJob("keystone-db-upgrade-pre", testenv.PodBehavior{Stalls: true}))
	site.Patch(keystone, upgrade)
	site.Eventually("the upgrade shows", func() bool { return inProgress() == 1 })
	site.Pods.SetBehavior(nil)
	site.WaitReady(keystone)
	testkit.Equal(t, "upgrade afterwards", inProgress(), 0)

	site.Delete(keystone)
	site.Eventually("the series are gone", func() bool { return len(gauges(t, site.Name)) == 0 })
}
