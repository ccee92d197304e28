package testkit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// AlertQueries returns the expression of each alert in the operator's chart, by the alert's name.
func AlertQueries(t testing.TB, chart string) map[string]string {
	t.Helper()
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	text, err := os.ReadFile(filepath.Join(chart, "files/alerts.yaml"))
	Must(t, err)
	Must(t, yaml.Unmarshal(text, &file))
	queries := map[string]string{}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			queries[rule.Alert] = rule.Expr
		}
	}
	return queries
}

// DashboardQueries returns the queries of the dashboard in the operator's chart, as Grafana would send them for a namespace.
func DashboardQueries(t testing.TB, chart, namespace string) (queries []string) {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr string }
		}
	}
	text, err := os.ReadFile(filepath.Join(chart, "files/dashboard.json"))
	Must(t, err)
	Must(t, json.Unmarshal(text, &dashboard))
	variables := strings.NewReplacer("$namespace", namespace, "$__rate_interval", "2m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	return queries
}

var (
	// labelList matches the labels of a grouping or a join, whose names can look like those of metrics.
	labelList = regexp.MustCompile(`\b(by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)`)
	// selector relies on every metric's name having a '_'. A function's name is followed by '('.
	selector = regexp.MustCompile(`([a-z0-9]+_\w+)(\{[^}]*\}|\()?`)
)

// Selectors returns the series that queries read, each as a metric's name and its matchers.
func Selectors(queries ...string) []string {
	found := selector.FindAllString(labelList.ReplaceAllString(strings.Join(queries, " "), " "), -1)
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(match string) bool { return strings.HasSuffix(match, "(") })
}
