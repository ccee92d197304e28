// Command windlass is the operator and its command line.
package main

import (
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/windlass-operator/windlass/internal/cli"
)

func main() {
	os.Exit(cli.Main(signals.SetupSignalHandler(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
