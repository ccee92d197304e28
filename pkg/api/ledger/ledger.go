// Package ledger stores what the operator must remember about a resource: the release of its data and the Jobs that have run.
//
// The ledger is a ConfigMap outside the Helm release, with no owner, so it outlives the resource as the data does.
package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/confirm"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Format is the version of the stored form.
const Format = 1

// Component is the value of object.ComponentLabel on every ledger's ConfigMap.
const Component = "ledger"

const dataKey = "ledger.json"

// Ledger is the stored record.
type Ledger struct {
	Format int `json:"format"`
	// Installed is the release that the data holds, once an install has finished.
	Installed string `json:"installed,omitempty"`
	// Committed is the release of an install or upgrade that has begun to change things, and so must finish.
	Committed string `json:"committed,omitempty"`
	// Jobs has the history of each Job, by its name in the chart.
	Jobs map[string]Job `json:"jobs,omitempty"`
	// HealthyHashes has the hash of each object that has been healthy since it last changed.
	HealthyHashes map[string]string `json:"sound,omitempty"`
	// Resource is the UID of the resource that HealthyHashes belongs to.
	Resource string `json:"resource,omitempty"`
	// Irreplaceable names the Secrets and claims that were created once and must not be created again.
	Irreplaceable []string `json:"irreplaceable,omitempty"`
	// DataAt locates the data that Installed and Committed describe. Its keys are the spec fields that decide the location.
	DataAt map[string]string `json:"dataAt,omitempty"`
	// Locations has the places of the data outside the database, as of the last accepted spec. It is nil in an older ledger.
	Locations     []Location     `json:"locations,omitzero"`
	Confirmations confirm.Record `json:"confirmations,omitzero"`
	// Nested lists every nested resource with data that the chart has created, so that a purge finds that data. An entry without
	// a name means all resources of a per-node kind.
	Nested []object.Parent `json:"nested,omitempty"`
	// Purging says that a purge has begun, so the rest of this record may no longer be true of the data.
	Purging bool `json:"purging,omitempty"`
	// Restore is set while the data is being replaced, during which the resource's pods must be stopped.
	Restore *Restore `json:"restore,omitempty"`
	Members Members  `json:"members,omitzero"`
	// Fence is written by the NodeSet of a hypervisor.
	Fence Fence `json:"fence,omitzero"`
	// Counts has the replicas of the last accepted spec, by their paths. A count that a spec omits does not fall below them.
	Counts map[string]int64 `json:"counts,omitempty"`
	// PasswordGeneration counts the rotations of the passwords.
	PasswordGeneration int `json:"passwordGeneration,omitempty"`
	// Restored lists the processed values of the annotation that names a restored database's release.
	Restored []string `json:"restored,omitempty"`
	// Requests has the last processed value of each one-time annotation.
	Requests map[string]string `json:"requests,omitempty"`

	// Unreadable is set by Siblings on a ledger that Load would refuse. The other fields may then be incomplete.
	Unreadable bool `json:"-"`
}

// Location is a place where a service keeps data, such as a storage back end.
type Location struct {
	// Rule is the digest of the entry in the chart's data.yaml.
	Rule string `json:"rule"`
	Name string `json:"name,omitempty"`
	// Options has the config options that decide the place.
	Options map[string]Value `json:"options,omitempty"`
}

// Value is the value of a config option.
type Value struct {
	// Text is only a digest if the value is from a Secret, and is empty if that Secret could not be read.
	Text   string `json:"text,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// HideSecrets makes every secret value unknown, so that it differs from no other secret value.
func HideSecrets(locations []Location) {
	for _, l := range locations {
		for option, value := range l.Options {
			if value.Secret {
				l.Options[option] = Value{Secret: true}
			}
		}
	}
}

// Restore is a MySQLRestore's request that a resource stop, and the resource's answer.
type Restore struct {
	Name string `json:"name"`
	// Stopped says that no pod of the resource runs.
	Stopped bool `json:"stopped,omitempty"`
	// Untouched says that the restore has not begun to load, so the resource may start if the restore is deleted.
	Untouched bool `json:"untouched,omitempty"`
	// Finished says that the data is in place. The resource then ends the restore itself.
	Finished bool `json:"finished,omitempty"`
}

// ResetProgress clears the health, data locations and Job results, after the data has been replaced.
func (l *Ledger) ResetProgress() {
	clear(l.HealthyHashes)
	clear(l.DataAt)
	// The restored database comes with its own keys, but the data outside the database has not moved.
	HideSecrets(l.Locations)
	if l.Locations == nil {
		// Nil would mean that the release's config files, with the earlier keys, are to be asked.
		l.Locations = []Location{}
	}
	for name, job := range l.Jobs {
		l.Jobs[name] = Job{Runs: job.Runs}
	}
}

// Members records who belongs to a clustered server.
type Members struct {
	// Count is the number of members that the chart renders. It is 0 until the cluster exists.
	Count int `json:"count,omitempty"`
	// Left has the ordinals of members that have left cleanly, until their claims are gone.
	Left []int `json:"left,omitempty"`
	// Notes is the state of the server's quorum.Protocol.
	Notes map[string]string `json:"notes,omitempty"`
}

// The keys of Members.Notes that are also read outside the protocol.
const (
	// VersionNote is the server's version that all members last ran.
	VersionNote = "version"
	// MigratedNote is the value of annotation.Migration whose migration all members have made.
	MigratedNote = "migrated"
)

// Job is the history of one Job of the chart.
type Job struct {
	// Runs is the number of the last run whose end was recorded.
	Runs int `json:"runs"`
	// Done names the purpose for which the last run succeeded: a transition, or a digest of the Job's inputs.
	Done string `json:"done,omitempty"`
	// Revision is the revision of the credential that the Job follows, at the last successful run.
	Revision string   `json:"revision,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
	// Report is the test report of the last successful run, if the Job writes one.
	Report *outcome.TestReport `json:"report,omitempty"`
}

// Failure describes a Job whose last run failed.
type Failure struct {
	// Run is the name of the Job object.
	Run string `json:"run"`
	// Spec is the digest of the failed run's spec.
	Spec  string    `json:"spec"`
	Count int       `json:"count"`
	At    time.Time `json:"at"`
}

// New returns an empty ledger.
func New() *Ledger {
	return &Ledger{Format: Format, Jobs: map[string]Job{}, HealthyHashes: map[string]string{}, Requests: map[string]string{}}
}

// IsUnused reports whether the ledger has never been in use.
func (l *Ledger) IsUnused() bool { return l.Resource+l.Installed+l.Committed == "" }

// HasHealthyDeployment reports whether a Deployment of the resource has rolled out.
func (l *Ledger) HasHealthyDeployment() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(l.HealthyHashes)), func(key string) bool { return strings.HasPrefix(key, "Deployment ") })
}

// Name returns the name of a resource's ConfigMap.
func Name(parent object.Parent) string {
	return "windlass-" + strings.TrimSuffix(parent.Plural, "s") + "-" + parent.Name
}

// Stored is a ledger with the ConfigMap that it came from.
type Stored struct {
	*Ledger
	// Found is false until the ledger has been saved once.
	Found     bool
	configMap corev1.ConfigMap
}

// Load reads the ledger of a resource, or returns a new one.
func Load(ctx context.Context, from store.Reader, parent object.Parent) (*Stored, error) {
	s := &Stored{Ledger: New()}
	name := Name(parent)
	var err error
	if s.Found, err = from.Get(ctx, name, &s.configMap); err != nil {
		return nil, err
	}
	if !s.Found {
		s.configMap.Name, s.configMap.Labels = name, parent.Labels()
		s.configMap.Labels[object.ComponentLabel] = Component
		s.configMap.Labels[annotation.KeptLabel] = "true"
		return s, nil
	}
	if err := s.decode(&s.configMap); err != nil {
		return nil, err
	}
	return s, nil
}

func (l *Ledger) decode(configMap *corev1.ConfigMap) error {
	l.Format = 0
	if err := json.Unmarshal([]byte(configMap.Data[dataKey]), l); err != nil {
		return fmt.Errorf("the ledger in ConfigMap %s cannot be read: %w", configMap.Name, err)
	}
	if l.Format != Format {
		return fmt.Errorf("the ledger in ConfigMap %s has format %d, and this windlass reads format %d", configMap.Name, l.Format, Format)
	}
	return nil
}

// Siblings reads the ledgers of a kind's other resources, including deleted resources, by resource name.
func Siblings(ctx context.Context, from store.Reader, parent object.Parent) (map[string]*Ledger, error) {
	labels := parent.Labels()
	labels[object.ComponentLabel] = Component
	delete(labels, object.ParentNameLabel)
	var list corev1.ConfigMapList
	if err := from.List(ctx, labels, &list); err != nil {
		return nil, err
	}
	siblings := map[string]*Ledger{}
	for _, configMap := range list.Items {
		if name := object.ParentOf(&configMap).Name; name != parent.Name {
			siblings[name] = New()
			siblings[name].Unreadable = siblings[name].decode(&configMap) != nil
		}
	}
	return siblings, nil
}

// Save writes the ledger if it has changed. It fails when someone else has written it since Load.
func (s *Stored) Save(ctx context.Context, to store.Store) error {
	encoded, err := json.MarshalIndent(s.Ledger, "", "  ")
	if err != nil {
		return fmt.Errorf("encode the ledger: %w", err)
	}
	if s.configMap.Data[dataKey] == string(encoded) {
		return nil
	}
	next := s.configMap.DeepCopy()
	next.Data = map[string]string{dataKey: string(encoded)}
	if err := to.Save(ctx, next); err != nil {
		return err
	}
	s.configMap, s.Found = *next, true
	return nil
}
