//go:build bench

// Package bench measures windlass against its targets, through `make bench`. A missed target is reported, and is not
// a failure.
package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/windlass-operator/windlass/test/testkit"
)

type figure struct {
	name, measured, baseline, target string
	reached                          bool
}

// build is a checkout with bin/windlass and bin/bench. ci/lib/bench prepares both.
type build string

var current, baseline = build("../.."), build(os.Getenv("BENCH_BASELINE"))

func (b build) path(name string) string { return filepath.Join(string(b), name) }

var figures []figure

var must = testkit.Must

var runs = flag.Int("runs", 3, "runs of each comparison")

// report adds a figure to the final table. A figure without a target is only informational.
func report(name, target string, reached bool, format string, args ...any) {
	add(figure{name: name, measured: fmt.Sprintf(format, args...), target: target, reached: reached})
}

// compare is report for a figure that the baseline has too.
func compare[T any](name, target string, reached bool, format string, measured, ofBaseline T) {
	add(figure{name, fmt.Sprintf(format, measured), fmt.Sprintf(format, ofBaseline), target, reached})
}

// add also prints the figure at once, because a run takes hours.
func add(f figure) {
	figures = append(figures, f)
	fmt.Fprintf(os.Stderr, "==> %s: %s\n", f.name, f.measured)
}

// samples are the results of a few runs.
type samples []float64

func (s samples) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

func (s samples) show(format string) string {
	return fmt.Sprintf(format+" ("+format+" to "+format+")", s.median(), slices.Min(s), slices.Max(s))
}

// reportTimes compares a percentile of the samples with the target, and reports their median and maximum.
func reportTimes(name string, samples []time.Duration, percentile int, target time.Duration) {
	slices.Sort(samples)
	at := func(percentile int) time.Duration {
		return samples[(len(samples)*percentile+99)/100-1].Round(time.Millisecond)
	}
	report(name, fmt.Sprintf("under %v at percentile %d", target, percentile), at(percentile) < target,
		"median %v, worst %v of %d", at(50), at(100), len(samples))
}

func TestMain(m *testing.M) {
	code := m.Run()
	if os.Getenv(roleVariable) != "" {
		os.Exit(code)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "WHAT\tMEASURED\tBASELINE\tTARGET")
	reached, targets := 0, 0
	for _, f := range figures {
		outcome := ""
		if f.target != "" {
			outcome, targets = "MISSED", targets+1
		}
		if f.target != "" && f.reached {
			outcome, reached = "reached", reached+1
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", f.name, f.measured, f.baseline, f.target, outcome)
	}
	_ = table.Flush()
	fmt.Printf("%d of %d targets reached\n", reached, targets)
	os.Exit(code)
}

func example() string { return string(mustValue(os.ReadFile("../../examples/keystone.yaml"))) }

// mustValue is for local calls that fail only if the test itself is broken.
func mustValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
