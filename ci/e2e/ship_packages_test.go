//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// packages is what `make dist` has written, moved out of its checkout.
type packages struct {
	version, dir string
}

func (p packages) path(name string) string { return filepath.Join(p.dir, name) }

func (p packages) chart() string { return p.path("charts/windlass-" + p.version + ".tgz") }

func (p packages) cli() string { return p.path("windlass") }

// newerCRD is a text that only the second build has in a CRD.
const newerCRD = "A newer set of memcached servers"

// clone has what is committed, and nothing else.
func (c *cloud) clone() string {
	dir := filepath.Join(c.t.TempDir(), "windlass")
	c.run("git", "clone", "--quiet", "file://"+c.run("git", "rev-parse", "--show-toplevel"), dir)
	return dir
}

// dist builds the packages, and gives the nodes the image from them.
func (c *cloud) dist(checkout, version string) packages {
	p := packages{version, filepath.Join(c.t.TempDir(), "dist")}
	c.run("make", "-C", checkout, "dist", "VERSION="+version, "PLATFORMS=linux/"+runtime.GOARCH)
	must(c.t, os.Rename(filepath.Join(checkout, "dist"), p.dir))
	c.run("env", "-C", p.dir, "sha256sum", "--check", "--strict", "SHA256SUMS")
	c.run("tar", "-C", p.dir, "-xzf", p.path("windlass_"+version+"_linux_"+runtime.GOARCH+".tar.gz"))
	c.run("../cluster", "import", p.path("windlass-image_"+version+".tar"))
	return p
}

// moveOn gives every chart of a checkout a new version, and one CRD a new description.
func (c *cloud) moveOn(checkout, version string) {
	edit := func(name, pattern, replacement string) {
		before, err := os.ReadFile(name) //nolint:gosec // The scenario's own clone.
		must(c.t, err)
		after := regexp.MustCompile(pattern).ReplaceAll(before, []byte(replacement))
		if bytes.Equal(before, after) {
			c.t.Fatalf("%s has no %s", name, pattern)
		}
		must(c.t, os.WriteFile(name, after, 0o600)) //nolint:gosec // Likewise.
	}
	charts, err := filepath.Glob(filepath.Join(checkout, "charts/*/Chart.yaml"))
	must(c.t, err)
	for _, chart := range charts {
		edit(chart, `(?m)^( *version:) .*$`, "$1 "+version)
	}
	edit(filepath.Join(checkout, "charts/memcached/spec.cue"), "A set of memcached servers", newerCRD)
}

// checkCLIAlone runs a command line in an empty folder, with an empty environment.
func (c *cloud) checkCLIAlone(program, version string) {
	alone := func(stdin string, args ...string) string {
		output, err := c.try(stdin, "env", append([]string{"-i", "-C", c.t.TempDir(), program}, args...)...)
		must(c.t, err)
		return output
	}
	if got := alone("", "version"); !strings.Contains(got, version) {
		c.t.Errorf("the version is %q, want %s", got, version)
	}
	alone(c.example(), "validate", "-f", "-")
	if rendered := alone(c.example(), "render", "-f", "-"); !strings.Contains(rendered, "keystone.conf: |") {
		c.t.Error("render shows no keystone.conf")
	}
}
