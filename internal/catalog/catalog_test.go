package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/windlass-operator/windlass/internal/testkit"
)

const entry = "- {group: infra.yaook.cloud, version: v1, kind: MemcachedService, chart: charts/memcached}\n"

func openFromDisk(t *testing.T, files fstest.MapFS) (*Catalog, error) {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, files))
	return Open(filepath.Join(dir, "mine.yaml"))
}

func TestABadWatchesFileIsRefused(t *testing.T) {
	with := func(key string) string { return strings.Replace(entry, "}", ", "+key+"}", 1) }
	for text, want := range map[string]string{
		with("reconcilPeriod: 1m"):                                    `unknown field "reconcilPeriod"`,
		with("watchDependentResources: false"):                        "watchDependentResources cannot be false",
		with("overrideValues: {a: b}"):                                "overrideValues is not supported",
		entry + entry:                                                 "mine.yaml: entry 2 (MemcachedService): the kind is listed twice",
		strings.Replace(entry, "charts/memcached", "charts/mysql", 1): "charts/mysql/spec.cue describes infra.yaook.cloud/v1, Kind=MySQLService",
	} {
		_, err := openFromDisk(t, fstest.MapFS{"mine.yaml": {Data: []byte(text)}})
		testkit.Says(t, err, want)
	}
	_, err := openFromDisk(t, fstest.MapFS{"mine.yaml": {Data: []byte(entry)}, "charts/memcached/templates/more.yaml": {}})
	testkit.Says(t, err, "charts/memcached: Chart.yaml file is missing")
	_, err = Open(filepath.Join(t.TempDir(), "watches.yaml"))
	testkit.Says(t, err, "no such file")
}

func TestFilesOnDiskComeBeforeTheBuiltInOnes(t *testing.T) {
	c, err := openFromDisk(t, fstest.MapFS{
		"mine.yaml":                              {Data: []byte(entry)},
		"charts/memcached/Chart.yaml":            {Data: []byte("{apiVersion: v2, name: mine, version: 1.0.0}")},
		"charts/memcached/releases.yaml":         {Data: []byte("- {name: mine}")},
		"charts/memcached/templates/server.yaml": {Data: []byte("# mine")},
	})
	testkit.Must(t, err)
	kind, err := c.Named("MEMCACHEDSERVICES")
	testkit.Must(t, err)
	chart, err := kind.Chart.New()
	testkit.Must(t, err)
	testkit.Equal(t, "release, template and library", []string{kind.Chart.Releases[0].Name, string(chart.Templates[0].Data), chart.Dependencies()[0].Name()},
		[]string{"mine", "# mine", "library"})
	_, err = c.Named("mysqlservice")
	testkit.Says(t, err, `"mysqlservice" is not a kind; the kinds are MemcachedService, `)
}
