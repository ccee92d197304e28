//go:build bench

// Package bench measures windlass against its targets, through `make bench`. A missed target is reported, and is not
// a failure.
package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"text/tabwriter"
	"time"
)

type figure struct {
	name, measured, target string
	reached                bool
}

var figures []figure

var runs = flag.Int("runs", 3, "runs of each comparison")

// report adds a figure. One with no target only stands beside the others.
func report(name, target string, reached bool, format string, args ...any) {
	figures = append(figures, figure{name, fmt.Sprintf(format, args...), target, reached})
}

// samples are the results of a few runs.
type samples []float64

func (s samples) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

func (s samples) show(format string) string {
	return fmt.Sprintf(format+" ("+format+" to "+format+")", s.median(), slices.Min(s), slices.Max(s))
}

// reportTimes judges samples by a percentile, and shows their median and their worst.
func reportTimes(name string, samples []time.Duration, percentile int, target time.Duration) {
	slices.Sort(samples)
	at := func(percentile int) time.Duration {
		return samples[(len(samples)*percentile+99)/100-1].Round(time.Millisecond)
	}
	figures = append(figures, figure{
		name, fmt.Sprintf("median %v, worst %v of %d", at(50), at(100), len(samples)),
		fmt.Sprintf("under %v at percentile %d", target, percentile), at(percentile) < target,
	})
}

func TestMain(m *testing.M) {
	code := m.Run()
	if os.Getenv(roleVariable) != "" {
		os.Exit(code)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	reached, targets := 0, 0
	for _, f := range figures {
		verdict := ""
		if f.target != "" {
			verdict, targets = "MISSED", targets+1
		}
		if f.target != "" && f.reached {
			verdict, reached = "reached", reached+1
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", f.name, f.measured, f.target, verdict)
	}
	_ = table.Flush()
	fmt.Printf("%d of %d targets reached\n", reached, targets)
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func example(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/keystone.yaml")
	must(t, err)
	return string(text)
}
