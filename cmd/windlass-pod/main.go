// Command windlass-pod does what has to be done inside pods. Its image has a version of its own, since a new one
// restarts every pod.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/windlass-operator/windlass/internal/pod"
)

const usage = `usage: windlass-pod install PATH
       windlass-pod run [--warning-code N] [--warning-lines REGEXP] [--again-code N] [--most-runs N] -- COMMAND...
       windlass-pod reload --socket PATH FOLDER
       windlass-pod drain PORT...
       windlass-pod mariadb --schema NAME`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "windlass-pod:", err)
		os.Exit(pod.ExitCode(err))
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New(usage)
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	parse := func(leastArgs int) bool { return flags.Parse(args[1:]) == nil && flags.NArg() >= leastArgs }
	switch args[0] {
	case "install":
		if parse(1) {
			return pod.Install(flags.Arg(0))
		}
	case "run":
		job := pod.Job{Stdout: os.Stdout, Stderr: os.Stderr}
		flags.IntVar(&job.WarningCode, "warning-code", 0, "exit code that is only a warning")
		flags.StringVar(&job.WarningLines, "warning-lines", "", "a failure is only a warning if all lines on stdout match")
		flags.IntVar(&job.AgainCode, "again-code", 0, "exit code that asks for another run")
		flags.IntVar(&job.MostRuns, "most-runs", 1000, "runs after which to give up")
		if parse(1) {
			return job.Run(ctx, flags.Args())
		}
	case "reload":
		socket := flags.String("socket", "", "HAProxy's master socket")
		if parse(1) {
			pod.ReloadHAProxy(ctx, *socket, flags.Arg(0))
			return nil
		}
	case "drain":
		if parse(1) {
			return pod.Drain(ctx, flags.Args())
		}
	case "mariadb":
		schema := flags.String("schema", "", "schema to create")
		if parse(0) {
			return pod.RunMariaDB(ctx, *schema)
		}
	}
	return errors.New(usage)
}
