package charts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func operatorWith(t *testing.T, text string) object.Set {
	t.Helper()
	var values map[string]any
	testkit.Must(t, yaml.Unmarshal([]byte(text), &values))
	return helmTemplate(t, "helm", "charts/operator", "windlass", "windlass-system", values)
}

func TestAListOfNamespacesLeavesTheClusterRoleNoSecrets(t *testing.T) {
	role := func(objects object.Set, kind, name string) []rbacv1.PolicyRule {
		return testkit.As[rbacv1.Role](t, objects[object.Key{Group: rbacv1.GroupName, Kind: kind, Name: name}]).Rules
	}
	wide, narrow := operatorWith(t, `{}`), operatorWith(t, `namespaces: [a, "1"]`)
	cluster := role(narrow, "ClusterRole", "windlass")
	for _, namespace := range []string{"a", "1"} {
		testkit.Equal(t, "the rules in "+namespace, slices.Concat(role(narrow, "Role", "windlass-in-"+namespace), cluster), role(wide, "ClusterRole", "windlass"))
	}
	var resources []string
	for _, rule := range cluster {
		resources = append(resources, rule.Resources...)
	}
	testkit.Equal(t, "what the ClusterRole names", slices.Compact(slices.Sorted(slices.Values(resources))), []string{
		"clusterissuers", "customresourcedefinitions", "ingressclasses", "namespaces", "nodes", "storageclasses",
		"validatingwebhookconfigurations", "validatingwebhookconfigurations/finalizers",
	})
}

func TestTheOperatorLeavesItsUserToThePlatform(t *testing.T) {
	pod := testkit.Pod(t, operatorWith(t, `{}`)[object.Key{Group: "apps", Kind: "Deployment", Name: "windlass"}]).Spec.SecurityContext
	testkit.Equal(t, "user and groups", []*int64{pod.RunAsUser, pod.RunAsGroup, pod.FSGroup}, []*int64{nil, nil, nil})
	testkit.Equal(t, "runAsNonRoot", *pod.RunAsNonRoot, true)
}

func TestKindsWithTheirOwnDeployments(t *testing.T) {
	objects := operatorWith(t, `
deployments: {KeystoneDeployment: {replicas: 0}, widgets: {}}
watches: {volume: {configMap: {name: mine}}, kinds: [{group: example.org, plural: widgets}]}`)
	var deployments []*appsv1.Deployment
	for _, o := range objects.Sorted() {
		decodeStrictly(t, o)
		if o.GetKind() == "Deployment" {
			deployments = append(deployments, testkit.As[appsv1.Deployment](t, o))
		}
	}
	var got []string
	for _, d := range deployments {
		args := slices.DeleteFunc(d.Spec.Template.Spec.Containers[0].Args, func(arg string) bool {
			return !strings.Contains(arg, "kinds") && !strings.Contains(arg, "watches") && !strings.Contains(arg, "webhook-address")
		})
		got = append(got, fmt.Sprint(d.Name, " ", *d.Spec.Replicas, " ", args))
		selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
		testkit.Must(t, err)
		for _, other := range deployments {
			testkit.Equal(t, d.Name+" selects "+other.Name, selector.Matches(labels.Set(other.Spec.Template.Labels)), d == other)
		}
	}
	const watches = "--watches=/etc/windlass/watches/watches.yaml"
	testkit.Equal(t, "the Deployments", got, []string{
		"windlass 1 [--webhook-address=:9443 " + watches + " --except-kinds=keystonedeployments --except-kinds=widgets]",
		"windlass-keystonedeployment 0 [" + watches + " --kinds=keystonedeployments]",
		"windlass-widgets 1 [" + watches + " --kinds=widgets]",
	})
	webhook := fmt.Sprint(objects[object.Key{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration", Name: "windlass"}])
	if strings.Contains(webhook, " keystonedeployments") || !strings.Contains(webhook, "widgets") {
		t.Errorf("the webhook should validate widgets, and not the kind that is scaled to 0: %s", webhook)
	}
}

func TestTheOperatorHasTimeToApplyItsCRDs(t *testing.T) {
	probe := testkit.Pod(t, operatorWith(t, `{}`)[object.Key{Group: "apps", Kind: "Deployment", Name: "windlass"}]).Spec.Containers[0].StartupProbe
	testkit.Equal(t, "the startup probe's path and seconds", []any{probe.HTTPGet.Path, probe.PeriodSeconds * probe.FailureThreshold}, []any{"/healthz", int32(300)})
}

func TestTheOperatorMayListEvents(t *testing.T) {
	role := testkit.As[rbacv1.Role](t, operatorWith(t, `namespaces: [a]`)[object.Key{Group: rbacv1.GroupName, Kind: "Role", Name: "windlass-in-a"}])
	if !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.APIGroups, "") && slices.Contains(rule.Resources, "events") && slices.Contains(rule.Verbs, "list")
	}) {
		t.Error("no rule lets the operator read why a pod was refused")
	}
}

func TestTheOperatorMayCreateEveryNestedKind(t *testing.T) {
	role := testkit.As[rbacv1.Role](t, operatorWith(t, `{}`)[object.Key{Group: rbacv1.GroupName, Kind: "ClusterRole", Name: "windlass"}])
	check := func(s subject) {
		for _, o := range s.objects() {
			nested, ours := s.nested(o)
			if nodespec.IsSet(o) {
				nested = s.onNode(o)
			}
			if ours && !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return slices.Contains(rule.APIGroups, nested.kind.Group) && slices.Contains(rule.Resources, nested.kind.Plural) && slices.Contains(rule.Verbs, "create")
			}) {
				s.Errorf("the operator may not create a %s", nested.kind.Name)
			}
		}
	}
	eachChart(t, check)
	onChart(t, "Cloud", check)
}
