// Command affected prints the e2e scenarios to run for a change, one per line. It reads the changed paths from stdin,
// NUL-terminated as `git diff -z` writes them. Run it from the root of the repository.
package main

import (
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// always is the scenario that runs for every change, to show that the operator installs and works.
const always = "keystone"

// shared are the paths that affect every chart.
var shared = []string{"charts/library", "helm_builder/common", "cue.mod"}

type scenario struct {
	name string
	// covers are the files and folders whose changes select the scenario.
	covers []string
	// provider is the only provider of ci/cluster on which the scenario runs, or empty.
	provider string
}

func main() {
	provider := flag.String("provider", "kind", "leave out the scenarios that do not run on this provider of ci/cluster")
	flag.Parse()
	if err := run(os.DirFS("."), *provider, os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "affected:", err)
		os.Exit(1)
	}
}

func run(root fs.FS, provider string, stdin io.Reader, stdout, stderr io.Writer) error {
	input, err := io.ReadAll(stdin)
	if err != nil {
		return err
	}
	scenarios, err := readScenarios(root)
	if err != nil {
		return err
	}
	changed := strings.Split(string(input), "\x00")
	charts, _ := fs.Glob(root, "charts/*/Chart.yaml") // Glob fails only for a malformed pattern.
	for _, file := range charts {
		chart := path.Dir(file)
		covered := slices.ContainsFunc(scenarios, func(s scenario) bool { return slices.Contains(s.covers, chart) })
		if !covered && !slices.Contains(shared, chart) && touches(changed, chart) {
			_, _ = fmt.Fprintf(stderr, "warning: %s has changed, and no scenario covers it\n", chart)
		}
	}
	names := []string{always}
	for _, s := range scenarios {
		switch {
		case s.name == always || !touches(changed, s.covers...):
		case s.provider != "" && s.provider != provider:
			_, _ = fmt.Fprintf(stderr, "warning: scenario %s is left out, because it needs the provider %s\n", s.name, s.provider)
		default:
			names = append(names, s.name)
		}
	}
	_, err = fmt.Fprintln(stdout, strings.Join(names, "\n"))
	return err
}

func touches(changed []string, covers ...string) bool {
	return slices.ContainsFunc(changed, func(file string) bool {
		return slices.ContainsFunc(covers, func(cover string) bool { return file == cover || strings.HasPrefix(file, cover+"/") })
	})
}

var (
	coversLine   = regexp.MustCompile(`(?m)^// Covers:(.*)$`)
	providerLine = regexp.MustCompile(`(?m)^// Provider: (.*)$`)
)

// readScenarios finds the scenarios as ci/lib/e2e does: foo-bar is TestFooBar in foo_bar_test.go, or a chart's scenario.yaml.
func readScenarios(root fs.FS) ([]scenario, error) {
	files, _ := fs.Glob(root, "ci/e2e/*_test.go") // Glob fails only for a malformed pattern.
	var scenarios []scenario
	for _, file := range files {
		text, err := fs.ReadFile(root, file)
		if err != nil {
			return nil, err
		}
		words := strings.Split(strings.TrimSuffix(path.Base(file), "_test.go"), "_")
		if !strings.Contains(strings.ToLower(string(text)), "\nfunc test"+strings.Join(words, "")+"(") {
			continue
		}
		s := scenario{name: strings.Join(words, "-"), covers: append(chartPaths(root, words), file)}
		if line := providerLine.FindSubmatch(text); line != nil {
			s.provider = string(line[1])
		}
		for _, line := range coversLine.FindAllSubmatch(text, -1) {
			for cover := range strings.FieldsSeq(string(line[1])) {
				if _, err := fs.Stat(root, cover); err != nil {
					return nil, fmt.Errorf("%s: Covers: %w", file, err)
				}
				s.covers = append(s.covers, cover)
			}
		}
		if slices.ContainsFunc(s.covers, func(cover string) bool { return strings.HasPrefix(cover, "charts/") && cover != "charts/operator" }) {
			s.covers = append(s.covers, shared...)
		}
		scenarios = append(scenarios, s)
	}
	lists, _ := fs.Glob(root, "charts/*/ci/scenario.yaml") // Glob fails only for a malformed pattern.
	for _, file := range lists {
		name := strings.Split(file, "/")[1]
		scenarios = append(scenarios, scenario{name: name, covers: slices.Concat(chartPaths(root, []string{name}), shared, []string{"ci/e2e/chart_scenario_test.go"})})
	}
	if !slices.ContainsFunc(scenarios, func(s scenario) bool { return s.name == always }) {
		return nil, fmt.Errorf("ci/e2e has no scenario %s; run this from the root of the repository", always)
	}
	return scenarios, nil
}

// chartPaths returns the paths of each chart whose name is a prefix of the scenario's, such as cinder for cinder-upgrade.
func chartPaths(root fs.FS, words []string) (paths []string) {
	for i := range words {
		name := strings.Join(words[:i+1], "-")
		if _, err := fs.Stat(root, "charts/"+name); err == nil {
			paths = append(paths, "charts/"+name, "images/"+name, "examples/"+name+".yaml", "helm_builder/options/"+name)
		}
	}
	return paths
}
