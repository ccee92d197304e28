//go:build e2e

// Images: gnocchi:2025.1 aodh:2025.1 aodh:2026.1 rabbitmq:4.0 seaweedfs:4 traefik:3

package e2e

import (
	"fmt"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/windlass-operator/windlass/test/testkit"
)

const aodh = "aodhdeployment/aodh"

func TestAodhUpgrade(t *testing.T) {
	c, s := newSharedCloud(t), newObjectStore(t)
	s.backupBlock(c)
	receiver, mayCall := c.startReceiver()
	c.apply("aodh", mayCall)
	c.add("gnocchi", fmt.Sprintf(`spec: {caCertificates: [%q], gnocchiConfig: {metricd: {metric_processing_delay: 5}},
  backends: {file: null, s3: {endpoint: "https://%s:8333", credentialRef: {name: s3}}}}`, s.certificate, s.host()))
	c.WaitReady(aodh)

	alarm := c.createAlarm(receiver + "/upgraded")
	c.step("an alarm is evaluated on measures in S3", func() {
		alarm.measureUntil(1, "ok")
		stored, listed := <-s.s3.ListObjects(t.Context(), "gnocchi-aggregates", minio.ListObjectsOptions{Prefix: alarm.metric, Recursive: true})
		must(t, stored.Err)
		testkit.Equal(t, "the bucket has the metric", listed, true)
	})
	describe := func() string {
		return c.openstack("alarm", "show", alarm.id, "-f", "json", "-c", "name", "-c", "alarm_actions", "-c", "metrics", "-c", "threshold", "-c", "timestamp")
	}
	before := describe()
	c.step("Aodh is upgraded", func() { c.update(aodh, `spec: {targetRelease: "2026.1"}`) })
	c.checkPackage("deployment/aodh-evaluator", "python3-aodh", "22.")
	c.step("the alarm is intact, and fires", func() {
		testkit.Equal(t, "the alarm", describe(), before)
		testkit.Contains(t, c.openstack("alarm-history", "show", alarm.id, "-f", "value", "-c", "type"), "creation", "state transition")
		alarm.measureUntil(4200, "alarm")
		c.awaitCall("/upgraded")
	})
	c.step("the notifier still keeps away from the cluster", func() { c.checkThresholdAlarm(receiver) })
	c.step("the expirer runs", func() { c.runCronJob("aodh-db-cleanup") })
	c.step("no secret shows", c.checkNoSecretLeaks)
}
