package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/operator-framework/helm-operator-plugins/pkg/watches"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/chart/location"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
)

const libraryDir = "charts/library"

// Chart is the chart of a kind.
type Chart struct {
	Watch    watches.Watch
	Releases transition.Releases
	// UpgradeOrder is annotation.UpgradeOrder of Chart.yaml, or 0 for a chart whose upgrades wait for no other service.
	UpgradeOrder int
	// Data is the content of data.yaml, which is optional.
	Data location.Rules
	// Metadata is the content of Chart.yaml. It is not set for an ordinary chart.
	Metadata chart.Metadata
	// Ordinary marks a Helm chart without a spec.cue. Such a chart has no releases.yaml, and no hooks or waves apply to it.
	Ordinary bool
	// BuiltIn is false for a chart from a watches file.
	BuiltIn bool
	// Digest changes with the files of an ordinary chart.
	Digest string
	files  []loader.BufferedFile
}

// New returns a fresh copy of the chart, because Helm modifies the charts that it is given.
func (c *Chart) New() (*chart.Chart, error) {
	files := make([]*loader.BufferedFile, len(c.files))
	for i, file := range c.files {
		files[i] = &file
	}
	return loader.LoadFiles(files)
}

func loadChart(files fs.FS, dir string, library []loader.BufferedFile) (*Chart, error) {
	own, err := readChartFiles(files, dir, "")
	if err != nil {
		return nil, err
	}
	// On disk a chart has a symlink to the library chart, but go:embed skips symlinks.
	c := &Chart{files: append(own, library...)}
	loaded, err := c.New()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	c.Metadata = *loaded.Metadata
	if order, given := c.Metadata.Annotations[annotation.UpgradeOrder]; given {
		if c.UpgradeOrder, err = strconv.Atoi(order); err != nil || c.UpgradeOrder < 1 {
			return nil, fmt.Errorf("%s/Chart.yaml: %s is %q, not a whole number above 0", dir, annotation.UpgradeOrder, order)
		}
	}
	text, err := fs.ReadFile(files, path.Join(dir, "releases.yaml"))
	if err != nil {
		return nil, err
	}
	if err := yaml.UnmarshalStrict(text, &c.Releases); err != nil {
		return nil, fmt.Errorf("%s/releases.yaml: %w", dir, err)
	}
	if text, err = fs.ReadFile(files, path.Join(dir, "data.yaml")); err == nil {
		err = yaml.UnmarshalStrict(text, &c.Data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s/data.yaml: %w", dir, err)
	}
	return c, nil
}

// readChartFiles returns the files that rendering needs. It skips the values files, since a spec is already validated and defaulted.
func readChartFiles(files fs.FS, dir, prefix string) (read []loader.BufferedFile, _ error) {
	err := fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative := strings.TrimPrefix(name, dir+"/")
		if entry.IsDir() && name != dir && (relative == "ci" || relative == libraryDir) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || path.Ext(name) == ".cue" || strings.HasPrefix(relative, "values.") {
			return nil
		}
		data, err := fs.ReadFile(files, name)
		read = append(read, loader.BufferedFile{Name: path.Join(prefix, relative), Data: data})
		return err
	})
	return read, err
}
