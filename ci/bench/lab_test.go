//go:build bench

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/discovery"

	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testenv/widget"
)

// The API server logs each request of this user.
const (
	countedUser = "contender"
	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules: [{level: Metadata, users: [` + countedUser + `]}, {level: None}]`
)

// lab is a control plane that counts requests.
type lab struct {
	*testenv.Cluster
	kubeconfig string
	audit      *os.File
}

func newLab(t *testing.T, options testenv.Options) *lab {
	t.Helper()
	dir := t.TempDir()
	policy, log := filepath.Join(dir, "policy.yaml"), filepath.Join(dir, "audit.log")
	must(t, os.WriteFile(policy, []byte(auditPolicy), 0o600))
	audit := mustValue(os.Create(log))
	options.Flags = map[string]string{"audit-policy-file": policy, "audit-log-path": log, "audit-log-maxsize": "100000"}
	// etcd's default quota of 2 GB does not hold five minutes of a large fleet's history.
	options.Flags["etcd-compaction-interval"] = "1m"
	cluster, err := options.Start()
	t.Cleanup(func() { must(t, cluster.Stop()) })
	must(t, err)
	kubeconfig, err := cluster.AddAdministrator(countedUser)
	must(t, err)
	l := &lab{Cluster: cluster, kubeconfig: filepath.Join(dir, "kubeconfig"), audit: audit}
	must(t, os.WriteFile(l.kubeconfig, kubeconfig, 0o600))
	return l
}

// newWidgetLab has the Widget kind. Its Deployments roll out at once, with no pods.
func newWidgetLab(t *testing.T) *lab {
	t.Helper()
	return newLab(t, testenv.Options{Catalog: mustValue(widget.Catalog()), Simulated: []string{"deployment"}})
}

// requests counts API requests, except watches and those for the lease.
type requests struct {
	reads int
	// writes has RESOURCE/NAME for each write.
	writes []string
	// byKind counts all requests by "VERB RESOURCE".
	byKind map[string]int
}

func (r requests) total() int { return r.reads + len(r.writes) }

// requests returns the requests since the last call.
func (l *lab) requests(t *testing.T) (counted requests) {
	t.Helper()
	counted.byKind = map[string]int{}
	for events := json.NewDecoder(l.audit); events.More(); {
		var event struct {
			Verb      string
			ObjectRef struct{ Resource, Name string }
		}
		must(t, events.Decode(&event))
		switch counted.byKind[event.Verb+" "+event.ObjectRef.Resource]++; {
		case event.Verb == "watch" || event.ObjectRef.Resource == "leases":
		case event.Verb == "get" || event.Verb == "list":
			counted.reads++
		default:
			counted.writes = append(counted.writes, event.ObjectRef.Resource+"/"+event.ObjectRef.Name)
		}
	}
	t.Log(counted.byKind)
	return counted
}

// serverCPU returns the CPU seconds that the API server has used.
func (l *lab) serverCPU(t *testing.T) float64 {
	t.Helper()
	server := mustValue(discovery.NewDiscoveryClientForConfig(l.Config))
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	must(t, err)
	return mustValue(strconv.ParseFloat(string(regexp.MustCompile(`\nprocess_cpu_seconds_total (\S+)`).FindSubmatch(metrics)[1]), 64))
}

// contender is an operator under measurement: a child process that runs TestContender.
type contender struct {
	*exec.Cmd
	stdin  io.Closer
	output *bufio.Scanner
}

func (l *lab) start(t *testing.T, b build, role, namespace string, variables ...string) *contender {
	t.Helper()
	c := &contender{Cmd: exec.CommandContext(t.Context(), b.path("bin/bench"), "-test.run=^TestContender$", "-test.timeout=0")}
	c.Env = append(os.Environ(), roleVariable+"="+role, namespaceVariable+"="+namespace, "KUBECONFIG="+l.kubeconfig, harnessVariable+"="+l.Kubeconfig)
	c.Env = append(c.Env, variables...)
	if *profiles != "" {
		c.Args = append(c.Args, "-profiles", *profiles, fmt.Sprintf("-test.cpuprofile=%s/%s-%d.cpu", *profiles, role, time.Now().UnixMilli()))
	}
	stdout := mustValue(c.StdoutPipe())
	c.stdin = mustValue(c.StdinPipe())
	c.output, c.Stderr = bufio.NewScanner(stdout), os.Stderr
	must(t, c.Start())
	return c
}

func (c *contender) await(t *testing.T, word string) {
	t.Helper()
	for c.output.Scan() {
		if c.output.Text() == word {
			return
		}
		t.Log(c.output.Text())
	}
	t.Fatalf("the contender has ended before it was %s", word)
}

func (c *contender) stop(t *testing.T) {
	t.Helper()
	must(t, c.stdin.Close())
	must(t, c.Wait())
}

func readProc(pid int, file string) string {
	return string(mustValue(os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))))
}

// mebibytes reads a memory field of /proc/PID/status: VmRSS for the current size, or VmHWM for the peak.
func (c *contender) mebibytes(field string) float64 {
	return mustValue(strconv.ParseFloat(regexp.MustCompile(field + `:\s+(\d+)`).FindStringSubmatch(readProc(c.Process.Pid, "status"))[1], 64)) / 1024
}

func cpuSeconds(pid int) (sum float64) {
	const user, system, ticksPerSecond = 13, 14, 100
	for _, field := range strings.Fields(readProc(pid, "stat"))[user : system+1] {
		sum += mustValue(strconv.ParseFloat(field, 64)) / ticksPerSecond
	}
	return sum
}
