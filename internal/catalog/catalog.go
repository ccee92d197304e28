// Package catalog knows the kinds that windlass handles: their schemas, and the charts that watches.yaml gives them.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/helm-operator-plugins/pkg/watches"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/internal/schema"
)

// Kind is one kind of resource.
type Kind struct {
	*schema.Kind
	// Chart is nil for a kind that has a plain controller.
	Chart *Chart
}

// Catalog holds the kinds.
type Catalog struct {
	// Files is laid out as the repository is.
	Files fs.FS
	Kinds []*Kind
}

// Load reads a watches file, its charts, and the schemas of the kinds without one.
func Load(files fs.FS, watchesFile string) (*Catalog, error) {
	text, err := fs.ReadFile(files, watchesFile)
	if err != nil {
		return nil, err
	}
	// The library's own loader takes a misspelt key for an absent one, and reads charts from disk only.
	var entries []watches.Watch
	if err := yaml.UnmarshalStrict(text, &entries); err != nil {
		return nil, fmt.Errorf("%s: %w", watchesFile, err)
	}
	c, loader := &Catalog{Files: files}, schema.NewLoader(files)
	for i, entry := range entries {
		if err := c.addChart(loader, entry); err != nil {
			return nil, fmt.Errorf("%s: entry %d (%s): %w", watchesFile, i+1, entry.Kind, err)
		}
	}
	plain, err := fs.Glob(files, "helm_builder/kinds/*")
	if err != nil {
		return nil, err
	}
	for _, dir := range plain {
		kind, err := loader.Load(dir)
		if err != nil {
			return nil, err
		}
		c.Kinds = append(c.Kinds, &Kind{Kind: kind})
	}
	return c, nil
}

func (c *Catalog) addChart(loader *schema.Loader, entry watches.Watch) error {
	dir := path.Clean(entry.ChartPath)
	kind, err := loader.Load(dir)
	switch {
	case err != nil:
		return err
	case kind.GVK() != entry.GroupVersionKind:
		return fmt.Errorf("%s/spec.cue describes %s", dir, kind.GVK())
	case c.Find(entry.GroupKind()) != nil:
		return errors.New("the kind is listed twice")
	case entry.WatchDependentResources != nil && !*entry.WatchDependentResources:
		return errors.New("watchDependentResources cannot be false: waves move on when an object changes")
	case len(entry.OverrideValues) > 0:
		return errors.New("overrideValues is not supported: a chart's values are the resource's spec")
	}
	chart, err := loadChart(c.Files, dir)
	if err != nil {
		return err
	}
	chart.Watch = entry
	c.Kinds = append(c.Kinds, &Kind{Kind: kind, Chart: chart})
	return nil
}

// Find returns a kind, or nil for one that is not ours.
func (c *Catalog) Find(groupKind runtimeschema.GroupKind) *Kind {
	if i := slices.IndexFunc(c.Kinds, func(k *Kind) bool { return k.GVK().GroupKind() == groupKind }); i >= 0 {
		return c.Kinds[i]
	}
	return nil
}

// Named returns a kind by its name or its plural, in any letter case.
func (c *Catalog) Named(name string) (*Kind, error) {
	var names []string
	for _, kind := range c.Kinds {
		if strings.EqualFold(name, kind.Name) || strings.EqualFold(name, kind.Plural) {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return nil, fmt.Errorf("%q is not a kind; the kinds are %s", name, strings.Join(names, ", "))
}
