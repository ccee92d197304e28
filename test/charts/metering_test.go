package charts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func cloudOf(services string) string {
	return cloudWith("size: single", "services: {keystone: {}, glance: {}, nova: {}, gnocchi: {}"+services+"}")
}

// senders returns each login for notifications, as "PARENT to VIRTUAL-HOST".
func senders(t *testing.T, manifests string) (found []string) {
	t.Helper()
	report, err := preview.Previewer{Pipeline: thePipeline(t)}.Run(t.Context(), load(t, manifests))
	testkit.Must(t, err)
	testkit.Equal(t, "problems", report.Problems, nil)
	for _, o := range report.Objects() {
		if o.GetLabels()[object.ComponentLabel] == "notifications_user" {
			host, _, _ := unstructured.NestedString(o.Object, "spec", "virtualHost")
			found = append(found, object.ParentOf(o).Plural+" to "+host)
		}
	}
	slices.Sort(found)
	return found
}

func TestServicesNotifyOnlyAReaderThatExists(t *testing.T) {
	t.Parallel()
	metered := []string{
		"ceilometercomputenodes to ceilometer-ceilometer", "glancedeployments to ceilometer-ceilometer",
		"novacomputenodes to ceilometer-ceilometer", "novadeployments to ceilometer-ceilometer",
	}
	testkit.Equal(t, "without Ceilometer", senders(t, cloudOf(", aodh: {}")), nil)
	testkit.Equal(t, "without Aodh's listener", senders(t, cloudOf(", ceilometer: {}, aodh: {listener: {replicas: 0}}")), metered)
	testkit.Equal(t, "with both", senders(t, cloudOf(", ceilometer: {}, aodh: {}")), slices.Insert(metered, 1, "ceilometerdeployments to aodh-aodh"))

	glance := read(t, "examples/glance.yaml") + "---\n"
	testkit.Equal(t, "without a Cloud", senders(t, glance+read(t, "examples/ceilometer.yaml")), []string{"ceilometercomputenodes to /", "glancedeployments to /"})
	testkit.Equal(t, "with a user's ConfigMap", senders(t, glance+"{apiVersion: v1, kind: ConfigMap, metadata: {name: ceilometer-notifications}, data: {to: me}}"), nil)
}

func TestThePlanShowsWhatCeilometerRestarts(t *testing.T) {
	t.Parallel()
	without, with := cloudWith("size: single", "services: {keystone: {}, glance: {}, gnocchi: {}}"), cloudWith("size: single", "services: {keystone: {}, glance: {}, gnocchi: {}, ceilometer: {}}")
	for name, files := range map[string][2]string{"added": {without, with}, "removed": {with, without}} {
		plans, _, err := preview.Previewer{Pipeline: thePipeline(t)}.PlanFrom(t.Context(), load(t, files[0]), load(t, files[1]))
		testkit.Must(t, err)
		var restarts []string
		for _, plan := range plans {
			restarts = append(restarts, plan.Restarts...)
		}
		testkit.Equal(t, "restarts when it is "+name, restarts, []string{"glance-api"})
	}
}

func TestASenderCannotFillOrReadAnotherQueue(t *testing.T) {
	onChart(t, "CeilometerComputeNode", func(s subject) {
		testkit.Equal(s, "Keystone users", len(ofKind(s.objects(), "KeystoneUser")), 0)
		permissions, _, _ := unstructured.NestedStringMap(ofKind(s.objects(), "AMQPUser")[0].Object, "spec", "permissions")
		for name, want := range map[string]string{
			"ceilometer": "configure read write", "notifications.sample": "configure write", "versioned_notifications.info": "", "nova": "",
		} {
			granted := slices.DeleteFunc([]string{"configure", "read", "write"}, func(right string) bool {
				return !regexp.MustCompile(permissions[right]).MatchString(name)
			})
			testkit.Equal(s, "rights on "+name, strings.Join(granted, " "), want)
		}
	})
}

func TestFindingsOfMeteringAndBareMetal(t *testing.T) {
	for kind, cases := range map[string]map[string]string{
		"GnocchiDeployment": {
			"gnocchiConfig.api.auth_mode: basic":             "api.auth_mode",
			"gnocchiConfig.api.paste_config: /etc/other.ini": "could leave out Keystone's check",
			"backends: {}": "spec.backends",
			"backends: {s3: {endpoint: 'http://a', credentialRef: {name: a}}}": "Give an HTTPS URL",
		},
		"CeilometerDeployment": {
			"notification.replicas: 0":                         "spec.notification.replicas",
			"central.replicas: 3":                              "polls everything",
			"ceilometerConfig.notification.pipelines: [meter]": "would never learn",
			"ceilometerConfig.notification.batch_size: 50":     "wait until a batch is full",
		},
		"AodhDeployment": {
			"aodhConfig.api.auth_mode: noauth":                   "api.auth_mode",
			"aodhConfig.DEFAULT.rest_notifier_ssl_verify: false": "has not verified",
			"notifier: {allowedNetworks: [0.0.0.0/0]}":           "lets every tenant",
		},
		"IronicDeployment": {
			"ironicConfig.DEFAULT.enabled_hardware_types: [ipmi, redfsh]":           "redfish",
			"ironicConfig.DEFAULT.default_network_interface: neutron":               "is not enabled",
			"ironicConfig.DEFAULT.enabled_boot_interfaces: [redfish-virtual-media]": "ipmi can use none",
			"ironicConfig.DEFAULT.auth_strategy: noauth":                            "would not ask Keystone",
			"ironicConfig.conductor.automated_clean: false":                         "next user can read",
		},
	} {
		onChart(t, kind, func(s subject) {
			for edit, want := range cases {
				testkit.Contains(s, fmt.Sprint(s.edited(edit).run().Findings.Strings()), want)
			}
		})
	}
}

func TestGnocchisPodsShareTheNodeOfAReadWriteOnceVolume(t *testing.T) {
	onChart(t, "GnocchiDeployment", func(s subject) {
		testkit.Contains(s, s.edited("backends.file.accessMode: ReadWriteOnce").edited("metricd.replicas: 2").run().Findings.Errors(), "could not be drained")
		for mode, together := range map[string]bool{"ReadWriteOnce": true, "ReadWriteMany": false} {
			for _, o := range withPods(s.edited("backends.file.accessMode: " + mode).objects()) {
				pod := testkit.Pod(s, o).Spec
				testkit.Equal(s, mode+": "+o.GetName()+" joins the others", pod.Affinity.PodAffinity != nil, together && strings.Contains(fmt.Sprint(pod.Volumes), "sample-measures"))
			}
		}
	})
}
