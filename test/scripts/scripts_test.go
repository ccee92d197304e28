// Package scripts tests what the scripts under ci/ decide before they build anything.
package scripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/pkg/api/version"
	"github.com/windlass-operator/windlass/test/testkit"
)

func shell(t *testing.T, dir, script string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", "-ec", script)
	command.Dir = dir
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(),
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.org", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.org",
	}
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func TestBadInput(t *testing.T) {
	for script, want := range map[string]string{
		"VERSION=1.2 ci/dist":                            "VERSION '1.2' is not a version",
		"VERSION=1.2.3+a ci/dist":                        "with no '+'",
		"VERSION=1.2.3-01 ci/dist":                       "is not a version",
		"PLATFORMS=linux/amd64,linux ci/dist":            "PLATFORMS has 'linux'",
		"REGISTRY=https://a.invalid ci/dist":             "with no scheme",
		"REGISTRY=a.invalid/ ci/images build":            "no '/' at its end",
		"ci/images push":                                 "set REGISTRY",
		"REGISTRY=openstack ci/images push no:such":      "beginning with its host",
		"REGISTRY=localhost:1 ci/images push keystone:0": "no image keystone:0",
		"RELEASE=2024.1 ci/images build":                 "RELEASE '2024.1' is not one of: 2025.1 ",
		"DIGESTS=go.mod ci/dist":                         "DIGESTS 'go.mod' does not list",
		"OSTYPE=darwin24; source ci/lib/common.sh":       "only 'make build' works",
		"ci/images build windlass:1.x":                   "is not a version",
		"WINDLASS_PROVIDER=kind ci/lib/e2e fencing":      "runs only as root, with WINDLASS_PROVIDER=namespaces",
		"BASE=no-such-branch ci/chart-ci":                "cannot tell what has changed since 'no-such-branch'",
	} {
		if got, err := shell(t, "../..", script); err == nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %q and %v, want a failure with %q", script, got, err, want)
		}
	}
}

func TestAStalePodTagIsRefused(t *testing.T) {
	// In this copy of the scripts, the sources call for another tag than the catalog has.
	checkout := t.TempDir()
	_, err := shell(t, "../..", "cp -r --parents ci/images ci/lib images/catalog charts/operator/Chart.yaml "+checkout)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(filepath.Join(checkout, "Makefile"), []byte("pod-image:\n\techo windlass-pod:other\n"), 0o600))
	for _, arguments := range []string{"build", "push", "ensure " + version.PodImage, "run " + version.PodImage + " true"} {
		got, err := shell(t, checkout, "REGISTRY=a.invalid ci/images "+arguments)
		testkit.Contains(t, got, version.PodImage+" is stale", "make generate")
		testkit.Contains(t, err, "exit status 1")
	}
}

func TestTheImagesOfARelease(t *testing.T) {
	for setting, release := range map[string]string{"": "2025.1", "RELEASE=2025.2": "2025.2", "RELEASE=2026.1": "2026.1"} {
		got, err := shell(t, "../..", setting+" ci/images list")
		testkit.Must(t, err)
		tags := map[string][]string{}
		for image := range strings.FieldsSeq(got) {
			name, tag, _ := strings.Cut(image, ":")
			tags[name] = append(tags[name], tag)
		}
		for name, want := range map[string][]string{
			"keystone": {release}, "nova-compute": {release}, "tempest": {"2025.1"}, "mariadb": {"11.8"}, "base": nil, "ceph": nil,
		} {
			testkit.Equal(t, release+": tags of "+name, tags[name], want)
		}
	}
}

func TestThePreflightQuotesDocker(t *testing.T) {
	for docker, want := range map[string]string{
		"echo 'permission denied while trying to connect' >&2; exit 1": "says:\n  permission denied while trying to connect\n",
		"echo /var/snap/docker/common/var-lib-docker":                  "this Docker is a snap",
	} {
		dir := t.TempDir()
		testkit.Must(t, os.WriteFile(filepath.Join(dir, "docker"), []byte("#!/bin/sh\n"+docker), 0o700)) //nolint:gosec // It is a program.
		got, err := shell(t, "../..", "PATH="+dir+":$PATH WINDLASS_PROVIDER=kind ci/demo")
		if err == nil || !strings.Contains(got, want) || strings.Contains(got, "==>") {
			t.Errorf("got %q and %v, want a failure with %q before any work", got, err, want)
		}
	}
}

func TestTheVersionOfAPackage(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "ci/lib"), os.DirFS("../../ci/lib")))
	for _, step := range [][2]string{
		{"mkdir -p charts/operator; echo 'version: 0.7.0' >charts/operator/Chart.yaml", "0.7.0"},
		{"git init -q; git add .; git commit -qm a; git tag other", "0.7.0"},
		{"git tag v1.2.3", "1.2.3"},
		{"VERSION=v2.0.0-rc.1", "2.0.0-rc.1"},
		{"echo >>charts/operator/Chart.yaml", "1.2.3-dirty"},
		{"git commit -qam b", "1.2.3-1-g*"},
	} {
		got, err := shell(t, dir, step[0]+"; source ci/lib/common.sh; package_version")
		if matches, _ := filepath.Match(step[1], got); err != nil || !matches {
			t.Errorf("after %s: got %q and %v, want %s", step[0], got, err, step[1])
		}
	}
}
