package charts

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/chart/schema"
	"github.com/windlass-operator/windlass/pkg/api/version"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// field is a place in a spec that a user can set.
type field struct {
	*schema.Node
	path []string
}

func (f field) name() string { return f.path[len(f.path)-1] }

func (f field) String() string { return "spec." + strings.Join(f.path, ".") }

// ofIssuer reports whether the field needs an issuer's name beside it. TestEveryCertificateFollowsTheIssuer covers such fields.
func (f field) ofIssuer() bool {
	return len(f.path) > 1 && strings.HasSuffix(f.path[len(f.path)-2], "ssuerRef") && f.name() != "name"
}

// fields lists the fields and blocks that the schema does not mark as unused. For a map of blocks, and for blocks that
// exclude each other, it lists only what the resource has.
func (s subject) fields() (all []field) {
	var walk func(*schema.Node, []string, any)
	walk = func(node *schema.Node, at []string, value any) {
		given, _ := value.(map[string]any)
		if node.Type == schema.Map && node.Elem.Type == schema.Object {
			for _, key := range slices.Sorted(maps.Keys(given)) {
				walk(node.Elem, append(slices.Clone(at), key), given[key])
			}
		}
		for _, f := range node.Fields {
			excluded := len(given) > 0 && given[f.Name] == nil && slices.Contains(node.OneOf, f.Name)
			if next := append(slices.Clone(at), f.Name); f.Unused == "" && !excluded {
				all = append(all, field{f.Node, next})
				walk(f.Node, next, given[f.Name])
			}
		}
	}
	walk(s.kind.Spec, nil, s.resource.Object["spec"])
	return all
}

// sharedBlocks are passed unchanged to a nested resource, or are covered by TestSettingsReachEveryPod.
var sharedBlocks = []string{
	"database", "memcached", "messageQueue", "priorityClassName", "tolerations", "image", "securityContext", "extraVolumes",
}

// ownFields shortens the tests that render once for each field. Keystone is tested on all fields of the shared blocks,
// and the other services only on their replicas.
func (s subject) ownFields() []field {
	if _, isService := s.kind.Spec.Field("keystoneRef"); !isService {
		return s.fields()
	}
	return slices.DeleteFunc(s.fields(), func(f field) bool {
		return f.name() != "replicas" && slices.ContainsFunc(f.path, func(name string) bool { return slices.Contains(sharedBlocks, name) })
	})
}

func (s subject) fieldsNamed(name string) (paths [][]string) {
	for _, f := range s.fields() {
		if f.name() == name {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// samples are for the fields whose type alone does not lead to a valid value, by the field's name or its format.
var samples = map[string]string{
	"cron": `"5 4 * * *"`, "quantity": "3Gi", "size": "3Gi", "path": "/some/option",
	"images":       `{"` + version.PodImage + `": other, "memcached:1.6": other}`,
	"tolerations":  "[{key: dedicated, operator: Exists}]",
	"extraVolumes": "[{name: more, mountPath: /more, emptyDir: {}}]",
	"from":         "[{namespaceSelector: {matchLabels: {team: shop}}}]",
	"policy":       `{admin_required: "role:TEXT"}`,
	"sources":      "[{configMap: {name: other}}]",
	"endpoint":     "https://other.example.org", "warmKeepMax": `"7"`, "recipient": sampleRecipient(),
	"ip": "192.0.2.7", "cidrs": "192.0.2.0/24", "nsRecords": "[{hostname: other.example.org.}]",
	"placementPolicy": `{admin_api: "role:TEXT"}`, "restore": "20260202-020202-abcdef", "prefix": "198.51.100.7/24",
	"mtu": "9000", "uuid": "00000000-0000-4000-8000-000000000001",
	"issuer": "https://other.example.org", "scopes": "openid groups", "mapping": "[{local: [{user: {name: a}}], remote: [{type: OIDC-sub}]}]",
	"domains":      `[{name: other, ldap: {url: "ldap://other", suffix: "TEXT"}}]`,
	"bmcs":         `{node1: {address: "ipmi://192.0.2.7", secretName: bmc}}`,
	"bucketPrefix": "other", "meters": "[other]",
	"requests": "{cpu: 7}", "limits": "{cpu: 7}",
}

func sampleRecipient() string {
	identity, _ := age.GenerateX25519Identity() // It fails only if the system has no randomness.
	return identity.Recipient().String()
}

var sampleCertificate = testkit.SelfSigned("ca.example")

// sample returns a value that is not the default, with text wherever a string goes.
func (s subject) sample(name string, node *schema.Node, text string) any {
	for _, key := range append([]string{name}, node.Formats...) {
		if given, ok := samples[key]; ok {
			return s.yaml(strings.ReplaceAll(given, "TEXT", strings.TrimSuffix(strconv.Quote(text)[1:], `"`)))
		}
	}
	switch node.Type {
	case schema.Bool:
		return node.Default != true
	case schema.Int:
		return *node.Max - 1
	case schema.List:
		return []any{s.sample("", node.Elem, text)}
	case schema.Map:
		return map[string]any{"other": s.sample("", node.Elem, text)}
	case schema.Object:
		block := map[string]any{}
		for _, f := range node.Fields {
			if f.Required {
				block[f.Name] = s.sample(f.Name, f.Node, text)
			}
		}
		return block
	}
	if slices.Contains(node.Formats, "pem") {
		cert, _ := sampleCertificate()
		return string(cert)
	}
	if len(node.Enum) > 0 {
		return node.Enum[len(node.Enum)-1]
	}
	return text
}

// changed returns a sample for a field. A map keeps its entries, which a rule may need, and a map of blocks gains a copy of one.
func (s subject) changed(f field, text string) any {
	value := s.sample(f.name(), f.Node, text)
	given, _, _ := unstructured.NestedMap(s.resource.Object, append([]string{"spec"}, f.path...)...)
	if f.Type != schema.Map || len(given) == 0 {
		return value
	}
	if f.Elem.Type == schema.Object {
		value = map[string]any{"other": given[slices.Min(slices.Collect(maps.Keys(given)))]}
	}
	maps.Copy(given, value.(map[string]any))
	return given
}

func TestEveryAcceptedFieldTakesEffect(t *testing.T) {
	eachChart(t, func(s subject) {
		before := object.Digest(s.allObjects(s.valid()).Sorted())
		for _, f := range s.ownFields() {
			// The tests below look closer at containers' resources.
			if f.Type == schema.Object || len(f.Enum) == 1 || slices.Contains([]string{"targetRelease", "requests", "limits"}, f.name()) {
				continue
			}
			if f.ofIssuer() {
				continue
			}
			// These fields name other objects, which are placeholders offline whatever their names.
			if slices.Contains([]string{"keyringReference", "keyringSecretName", "secretName"}, f.name()) || slices.Equal(f.path, []string{"keystoneRef", "name"}) ||
				s.kind.PerNode && strings.HasSuffix(f.path[0], "Ref") || slices.Contains(f.path, "clientSecretRef") {
				continue
			}
			value := s.changed(f, "other")
			changed := s.with(f.path, value)
			// A service on a shared server has no settings for a server of its own.
			if at := max(slices.Index(f.path, "serviceRef"), slices.Index(f.path, "serverRef")); at > 0 {
				changed = s.with(f.path[:at], map[string]any{}).with(f.path, value)
			}
			result := changed.run()
			if flag, isBool := value.(bool); isBool && result.Output != nil && object.Digest(s.allObjects(result).Sorted()) == before {
				// The chart's own values may already have the flag's sample value.
				result = s.with(f.path, !flag).run()
			}
			if result.Output == nil {
				s.Errorf("%v needs an entry in samples: %v", f.path, result.Findings)
			} else if len(result.Findings) == 0 && object.Digest(s.allObjects(result).Sorted()) == before {
				s.Errorf("%v: %v is accepted and changes nothing", f.path, value)
			}
		}
	})
}

func TestResourcesAreNamedAfterTheContainers(t *testing.T) {
	eachChart(t, func(s subject) {
		named, used := map[int64]field{}, map[int64]bool{}
		for i, f := range s.fields() {
			if slices.Contains(f.Formats, "resources") {
				s, named[int64(1000+i)] = s.with(f.path, s.yaml(fmt.Sprintf("{requests: {cpu: %d}}", 1000+i))), f
			}
		}
		for _, o := range withPods(s.allObjects(s.valid())) {
			for _, container := range testkit.Pod(s, o).Spec.Containers {
				cpu := container.Resources.Requests.Cpu().Value()
				if f, set := named[cpu]; !set || f.name() != container.Name {
					s.Errorf("%s: container %s does not take the resources of its name", object.KeyOf(o), container.Name)
				}
				used[cpu] = true
			}
		}
		for cpu, f := range named {
			if !used[cpu] {
				s.Errorf("%v names no container", f.path)
			}
		}
	})
}

func TestSettingsReachEveryPod(t *testing.T) {
	type pod = *corev1.PodTemplateSpec
	for name, tc := range map[string]struct {
		value string
		isSet func(pod) bool
	}{
		"priorityClassName": {"high", func(p pod) bool { return p.Spec.PriorityClassName == "high" }},
		"tolerations":       {samples["tolerations"], func(p pod) bool { return p.Spec.Tolerations[0].Key == "dedicated" }},
		"image":             {"mine", func(p pod) bool { return p.Spec.Containers[0].Image == "mine" }},
		"imagePullSecrets":  {"[{name: pull}]", func(p pod) bool { return len(p.Spec.ImagePullSecrets) == 1 }},
		"securityContext": {"{runAsUser: 2147483647, runAsGroup: 2, fsGroup: 3}", func(p pod) bool {
			ids := p.Spec.SecurityContext
			return [3]int64{*ids.RunAsUser, *ids.RunAsGroup, *ids.FSGroup} == [3]int64{2147483647, 2, 3}
		}},
		"extraVolumes": {samples["extraVolumes"], func(p pod) bool {
			return slices.ContainsFunc(p.Spec.Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool {
				return m.MountPath == "/more" && slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name })
			})
		}},
	} {
		eachChart(t, func(s subject) {
			// A task has no workload, and so only images.
			if name == "image" && s.kind.Task {
				return
			}
			for _, at := range s.fieldsNamed(name) {
				s = s.with(at, s.yaml(tc.value))
			}
			for _, o := range withPods(s.allObjects(s.valid())) {
				// A node's pods tolerate every taint, and share the users and the files of their images with the node.
				if parent := object.ParentOf(o); o.GetKind() == "DaemonSet" && !s.kindHas(parent.Plural, name) {
					continue
				}
				if !tc.isSet(testkit.Pod(s, o)) {
					s.Errorf("%s does not reach %s", name, object.KeyOf(o))
				}
			}
		})
	}
}

func (s subject) kindHas(plural, field string) bool {
	kind, err := s.pipeline.Catalog.Named(plural)
	testkit.Must(s, err)
	_, has := kind.Spec.Field(field)
	return has
}

func TestEveryImageCanBeReplaced(t *testing.T) {
	eachChart(t, func(s subject) {
		shipped := func(s subject) map[string]any {
			images := map[string]any{}
			for _, o := range withPods(s.allObjects(s.valid())) {
				for _, container := range containers(testkit.Pod(s, o)) {
					if strings.HasPrefix(container.Image, pipeline.DefaultOptions().Registry) {
						images[path.Base(container.Image)] = "mirror/image"
					}
				}
			}
			return images
		}
		testkit.Equal(s, "images left as shipped", shipped(s.with([]string{"images"}, shipped(s))), nil)
	})
}
