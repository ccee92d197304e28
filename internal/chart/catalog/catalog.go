// Package catalog loads the kinds that windlass handles: their schemas, and the charts that watches.yaml assigns to them.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/helm-operator-plugins/pkg/watches"
	"helm.sh/helm/v3/pkg/chart/loader"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass"
	"github.com/windlass-operator/windlass/internal/chart/schema"
)

const watchesName = "watches.yaml"

// Kind is a resource kind with its chart.
type Kind struct {
	*schema.Kind
	// Chart is nil for a kind that a Go controller reconciles without Helm.
	Chart *Chart
}

// UpgradeOrder returns the kind's place among the services that are upgraded together, or 0 if it has none.
func (k *Kind) UpgradeOrder() int {
	if k == nil || k.Chart == nil {
		return 0
	}
	return k.Chart.UpgradeOrder
}

// Catalog is the set of kinds that the operator reconciles.
type Catalog struct {
	// Files has the charts and the CUE packages, in the repository's layout.
	Files fs.FS
	Kinds []*Kind
	// library has the files of the library chart, which all charts share.
	library []loader.BufferedFile
}

// setFiles sets where the next charts come from, and returns the loader for their schemas.
func (c *Catalog) setFiles(files fs.FS) (_ *schema.Loader, err error) {
	c.Files = files
	c.library, err = readChartFiles(files, libraryDir, libraryDir)
	return schema.NewLoader(files), err
}

// loadBuiltIn loads the embedded kinds, except those in replaced.
func loadBuiltIn(replaced []watches.Watch) (*Catalog, error) {
	entries, err := readWatches(windlass.Files, watchesName)
	if err != nil {
		return nil, err
	}
	c := &Catalog{}
	schemas, err := c.setFiles(windlass.Files)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if slices.ContainsFunc(replaced, func(other watches.Watch) bool { return other.GroupKind() == entry.GroupKind() }) {
			continue
		}
		if err := c.addChart(schemas, entry); err != nil {
			return nil, fmt.Errorf("the built-in %s: %w", entry.Kind, err)
		}
		c.Kinds[len(c.Kinds)-1].Chart.BuiltIn = true
	}
	withoutChart, _ := fs.Glob(windlass.Files, "helm_builder/kinds/*") // Glob fails only for a malformed pattern.
	for _, dir := range withoutChart {
		kind, err := schemas.Load(dir)
		if err != nil {
			return nil, err
		}
		c.Kinds = append(c.Kinds, &Kind{Kind: kind})
	}
	return c, nil
}

// Extend loads the built-in kinds and the kinds of a watches file. A file that a chart needs and that is not in files, such as
// the library chart, comes from the embedded files.
func Extend(files fs.FS, watchesFile string) (*Catalog, error) {
	entries, err := readWatches(files, watchesFile)
	if err != nil {
		return nil, err
	}
	c, err := loadBuiltIn(entries)
	if err != nil {
		return nil, err
	}
	schemas, err := c.setFiles(overlay{files, windlass.Files})
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		if err := c.addChart(schemas, entry); err != nil {
			return nil, fmt.Errorf("%s: entry %d (%s): %w", watchesFile, i+1, entry.Kind, err)
		}
	}
	return c, nil
}

// readWatches replaces helm-operator-plugins' loader, which ignores misspelt keys and reads charts only from disk.
func readWatches(files fs.FS, name string) (entries []watches.Watch, err error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	if err := yaml.UnmarshalStrict(text, &entries); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return entries, nil
}

func (c *Catalog) addChart(schemas *schema.Loader, entry watches.Watch) error {
	dir := path.Clean(entry.ChartPath)
	existing, _ := c.Named(entry.Kind)
	switch {
	case entry.ChartPath == "" || !fs.ValidPath(dir):
		return fmt.Errorf("chart: %q is not a path within the folder of the watches file", entry.ChartPath)
	case existing != nil && existing.Group == entry.Group:
		return errors.New("the kind is listed twice, or has no chart that could be replaced")
	case existing != nil:
		return fmt.Errorf("%s has a kind of that name, and commands name a kind without its group; choose another", existing.Group)
	case len(entry.OverrideValues) > 0:
		return errors.New("overrideValues is not supported: a chart's values are the resource's spec")
	}
	kind, err := c.load(schemas, dir, entry)
	if err == nil {
		kind.Chart.Watch = entry
		c.Kinds = append(c.Kinds, kind)
	}
	return err
}

func (c *Catalog) load(schemas *schema.Loader, dir string, entry watches.Watch) (*Kind, error) {
	if _, err := fs.Stat(c.Files, path.Join(dir, "spec.cue")); err != nil {
		return loadOrdinary(c.Files, dir, entry.GroupVersionKind)
	}
	kind, err := schemas.Load(dir)
	switch {
	case err != nil:
		return nil, err
	case kind.GVK() != entry.GroupVersionKind:
		return nil, fmt.Errorf("%s/spec.cue describes %s; correct the entry, or give the chart a folder that no built-in one has", dir, kind.GVK())
	case slices.ContainsFunc(c.Kinds, func(other *Kind) bool { return other.Dir == dir }) || dir == libraryDir || dir == operatorDir:
		return nil, fmt.Errorf("%s is the folder of a built-in chart; give this one another", dir)
	case entry.WatchDependentResources != nil && !*entry.WatchDependentResources:
		return nil, errors.New("watchDependentResources cannot be false: waves move on when an object changes")
	}
	chart, err := loadChart(c.Files, dir, c.library)
	return &Kind{Kind: kind, Chart: chart}, err
}

// Find returns a kind, or nil if the catalog does not have it.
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
