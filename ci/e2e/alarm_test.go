//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"time"

	"github.com/windlass-operator/windlass/test/testkit"
)

// The receiver prints each request. It answers /redirect with a redirect to Keystone's Service.
const receiverManifest = `
apiVersion: v1
kind: Pod
metadata: {name: receiver}
spec:
  terminationGracePeriodSeconds: 1
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: receiver
      image: %s
      imagePullPolicy: IfNotPresent
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
      args:
        - python3
        - -c
        - |
          import http.server
          class Receiver(http.server.BaseHTTPRequestHandler):
              def do_POST(self):
                  print(self.path, self.rfile.read(int(self.headers["Content-Length"])), flush=True)
                  self.send_response(307 if self.path == "/redirect" else 200)
                  self.send_header("Location", "https://keystone:5000/v3")
                  self.end_headers()
          http.server.HTTPServer(("", 8080), Receiver).serve_forever()
`

// startReceiver returns the URL of a pod for alarms to call, and the patch with which Aodh may call that pod.
func (c *cloud) startReceiver() (url, aodhPatch string) {
	c.kubectl("delete", "pod/receiver", "--ignore-not-found")
	c.Apply(fmt.Sprintf(receiverManifest, testImage("openstack-client:2025.1")))
	c.kubectl("wait", "--for=condition=Ready", "pod/receiver", "--timeout=5m")
	return "http://" + c.podAddress("receiver", "8080"),
		fmt.Sprintf("spec: {notifier: {allowedNetworks: [%s/32]}, aodhConfig: {evaluator: {evaluation_interval: 10}}}", c.podIP("receiver"))
}

func (c *cloud) awaitCall(path string) {
	c.Eventually("the receiver has a call to "+path, func() bool { return strings.Contains(c.kubectl("logs", "receiver"), path+" b'{") })
}

// thresholdAlarm is an alarm on a metric of its own, which fires at values above 10.
type thresholdAlarm struct {
	*cloud
	id, metric string
}

func (c *cloud) createAlarm(urls ...string) thresholdAlarm {
	metric := c.openstack("metric", "create", "--archive-policy-name=medium", "-f", "value", "-c", "id")
	args := []string{
		"alarm", "create", "--name", metric, "--type=gnocchi_aggregation_by_metrics_threshold", "--metrics", metric, "--threshold=10",
		"--comparison-operator=gt", "--aggregation-method=mean", "--granularity=60", "-f", "value", "-c", "alarm_id",
	}
	for _, url := range urls {
		args = append(args, "--alarm-action", url)
	}
	return thresholdAlarm{c, c.openstack(args...), metric}
}

func (a thresholdAlarm) state() string {
	return a.openstack("alarm", "state", "get", a.id, "-f", "value")
}

// measureUntil adds measures until the alarm has a state.
func (a thresholdAlarm) measureUntil(value int, state string) {
	a.Eventually("the alarm's state is "+state, func() bool {
		a.openstack("metric", "measures", "add", "--measure", fmt.Sprintf("%s@%d", time.Now().UTC().Format(time.RFC3339), value), a.metric)
		return a.state() == state
	})
}

// checkThresholdAlarm also checks that the notifier calls neither a Service of the cluster nor its own pod.
func (c *cloud) checkThresholdAlarm(receiver string) {
	alarm := c.createAlarm("https://"+c.podAddress(c.podNames("keystone-api")[0], "5000"), "http://localhost:11211", receiver+"/redirect", receiver+"/threshold")
	alarm.measureUntil(42, "alarm")
	c.awaitCall("/threshold")
	log := c.kubectl("logs", "deployment/aodh-notifier")
	for _, address := range []string{c.podIP(c.podNames("keystone-api")[0]), "127.0.0.1", c.Field("service/keystone", "spec", "clusterIP")} {
		testkit.Contains(c.t, log, "alarms may not call "+address)
	}
	c.openstack("alarm", "delete", alarm.id)
}
