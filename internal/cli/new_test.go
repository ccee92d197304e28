package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/test/testkit"
)

func newService(t *testing.T, dir, line string) result {
	return call(t, "", append([]string{"new", "service", "--dir", dir}, strings.Fields(line)...)...)
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	testkit.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var text []byte
			text, err = fs.ReadFile(os.DirFS(dir), name)
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func TestANewServiceRendersWithNoOtherFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my services")
	for line, wants := range map[string][]string{
		"trove --port 8779 --type database --path /v1.0 --worker conductor --worker taskmanager --wsgi-script trove-wsgi": {
			"name: trove-taskmanager", "trove.conf: |", "https://trove.example.com/v1.0", "--wsgi-file=/usr/bin/trove-wsgi", "name: trove-db-sync",
		},
		"abcdefghijklmnop --group example.org": {"--module=abcdefghijklmnop.wsgi.api", "abcdefghijklmnop.example.org/abcdefghijklmnop-api"},
	} {
		made := newService(t, dir, line)
		testkit.Equal(t, "errors", made.stderr, "")
		name := strings.Fields(line)[0]
		got := call(t, "", "render", "--watches", dir, "-f", filepath.Join(dir, "examples", name+".yaml"))
		testkit.Equal(t, "exit code, with "+got.stderr, got.code, 0)
		testkit.Contains(t, got.stdout, wants[0], wants[1:]...)
	}
	testkit.Contains(t, contents(t, dir)["watches.yaml"], "kind: TroveDeployment", "kind: AbcdefghijklmnopDeployment")

	example := contents(t, dir)["examples/trove.yaml"]
	testkit.Contains(t, call(t, example+"  troveConfig: {DEFAULT: {anything: 1}}\n", "validate", "--watches", dir, "-f", "-").stderr, "written to the file unchecked")
	typo := call(t, strings.Replace(example, "wsgiProcesses", "wsgiProcess", 1), "validate", "--watches", dir, "-f", "-")
	testkit.Contains(t, typo.stderr, "spec.api.wsgiProcess", "wsgiProcesses")
}

func TestABadNewServiceWritesNothing(t *testing.T) {
	dir := t.TempDir()
	testkit.Equal(t, "errors", newService(t, dir, "trove").stderr, "")
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "docs/guides/services/zun.md"), []byte("mine"), 0o600))
	before := contents(t, dir)
	for line, want := range map[string]string{
		"trove":                          "charts/trove exists",
		"zun":                            "docs/guides/services/zun.md exists",
		"keystone":                       "windlass has a chart of this name",
		"library":                        "windlass has a chart of this name",
		"../up":                          `NAME: "../up" is not`,
		"Zaqar":                          `NAME: "Zaqar" is not`,
		"null":                           "has a meaning of its own",
		"zaqar --worker api":             `--worker: "api" has a meaning`,
		"zaqar --worker ab --worker ab":  "given twice",
		`zaqar --type a"b`:               "--type: ",
		"zaqar --path /v2/{{.}}":         "--path: ",
		"zaqar --group cloud":            "--group: ",
		"zaqar --wsgi-script /bin/zaqar": "--wsgi-script: ",
		"zaqar --port 80":                "--port: 80 is not between",
		"zaqar --port 11212":             "--port: the pod uses",
		"zaqar --port 9099":              "--port: the pod uses",
		"zaqar --user-id 0":              "--user-id: ",
	} {
		got := newService(t, dir, line)
		testkit.Contains(t, got.stderr, want)
		testkit.Equal(t, line+": exit code", got.code, 1)
	}
	testkit.Equal(t, "files", contents(t, dir), before)

	testkit.Must(t, os.WriteFile(filepath.Join(dir, "watches.yaml"), []byte("[]"), 0o600))
	testkit.Contains(t, newService(t, dir, "zaqar").stderr, "nothing was written", "watches.yaml")
}
