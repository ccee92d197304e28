package waves

import (
	"fmt"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestSequences(t *testing.T) {
	upgrade := func(c *fakeCluster) { c.target = "2" }
	after := func(line string, edit func(*fakeCluster)) func(*fakeCluster) {
		return func(c *fakeCluster) { upgrade(c); c.until(line); edit(c) }
	}
	editConfig := func(c *fakeCluster) { c.config = "b" }
	afterFailure := func(edit func(*fakeCluster)) func(*fakeCluster) {
		return func(c *fakeCluster) {
			c.target, c.failing = "2", "expand"
			c.expectSteps("+2a, check 2a, expand 2a")
			c.failing = ""
			edit(c)
		}
	}
	goBack := func(c *fakeCluster) { c.target = "1" }
	for name, tc := range map[string]struct {
		objects         []chartObject
		change          func(*fakeCluster)
		want, installed string
	}{
		"nothing changed": {service(api, register), func(*fakeCluster) {}, "", "1"},
		"config edit":     {service(api, register), editConfig, "+1b, register 1b, api 1b x3, -1a", "1"},
		"upgrade":         {service(api), upgrade, "+2a, check 2a, expand 2a, api 2a x3, contract 2a, -1a", "2"},
		"an edit in mid-roll repeats no Job": {service(api), after("api 2a x3", editConfig),
			"+2a, check 2a, expand 2a, api 2a x3, +2b, api 2b x3, contract 2b, -1a, -2a", "2"},
		"order among workloads": {service(api, conductor), upgrade,
			"+2a, check 2a, expand 2a, conductor 2a x3, api 2a x3, contract 2a, -1a", "2"},
		"order among workloads, edited between them": {service(api, conductor), after("conductor 2a x3", editConfig),
			"+2a, check 2a, expand 2a, conductor 2a x3, +2b, conductor 2b x3, api 2b x3, contract 2b, -1a, -2a", "2"},
		"cold": {service(coldAPI), upgrade, "+2a, check 2a, api 1a x0, expand 2a, api 2a x3, contract 2a, -1a", "2"},
		"cold, edited and scaled while stopped": {service(coldAPI), after("expand 2a", func(c *fakeCluster) { c.config, c.replicas = "b", 5 }),
			"+2a, check 2a, api 1a x0, expand 2a, +2b, api 2b x5, contract 2b, -1a, -2a", "2"},
		"cold, edited once started again": {service(coldAPI), after("api 2a x3", editConfig),
			"+2a, check 2a, api 1a x0, expand 2a, api 2a x3, +2b, api 2b x3, contract 2b, -1a, -2a", "2"},
		"cold, cancelled while stopping": {service(coldAPI), after("api 1a x0", goBack), "+2a, check 2a, api 1a x0, api 1a x3, -2a", "1"},
		"a config edit is never cold":    {service(coldAPI), editConfig, "+1b, api 1b x3, -1a", "1"},
		"second restart": {service(twiceAPI), upgrade,
			"+2a, check 2a, expand 2a, api 2a x3, contract 2a, api 2a x3 restarted, -1a", "2"},
		"second restart, edited before it": {service(twiceAPI), after("contract 2a", editConfig),
			"+2a, check 2a, expand 2a, api 2a x3, contract 2a, +2b, api 2b x3, api 2b x3 restarted, -1a, -2a", "2"},
		"second restart, edited during it": {service(twiceAPI), after("api 2a x3 restarted", editConfig),
			"+2a, check 2a, expand 2a, api 2a x3, contract 2a, api 2a x3 restarted, +2b, api 2b x3, -1a, -2a", "2"},
		"a cold upgrade needs no second restart": {
			service(testDeployment("api", 40, map[string]string{annotation.StopWave: "20", annotation.RestartWave: "60"})), upgrade,
			"+2a, check 2a, api 1a x0, expand 2a, api 2a x3 restarted, contract 2a, -1a", "2"},
		"a config edit restarts once": {service(twiceAPI), editConfig, "+1b, api 1b x3, -1a", "1"},
		"cancelled before the commit": {service(api), after("check 2a", goBack), "+2a, check 2a, -2a", "1"},
		"cancelled and asked for again": {service(api), after("check 2a", func(c *fakeCluster) { goBack(c); c.converge(); upgrade(c) }),
			"+2a, check 2a, -2a, +2a, check 2a, expand 2a, api 2a x3, contract 2a, -1a", "2"},
		"too late to cancel":            {service(api), after("expand 2a", goBack), "+2a, check 2a, expand 2a, api 2a x3, contract 2a, -1a", "2"},
		"a rolled workload commits too": {[]chartObject{api}, after("api 2a x3", goBack), "+2a, api 2a x3, -1a", "2"},
		"the next upgrade waits": {service(api), after("expand 2a", func(c *fakeCluster) { c.target = "3" }),
			"+2a, check 2a, expand 2a, api 2a x3, contract 2a, -1a, +3a, check 3a, expand 3a, api 3a x3, contract 3a, -2a", "3"},
		"a removed workload goes in its own wave": {service(api, conductor), func(c *fakeCluster) { upgrade(c); c.objects = service(api) },
			"+2a, check 2a, expand 2a, -conductor, api 2a x3, contract 2a, -1a", "2"},
		"a new workload is neither stopped nor restarted": {service(), func(c *fakeCluster) { upgrade(c); c.objects = service(coldAPI) },
			"+2a, check 2a, expand 2a, api 2a x3, contract 2a, -1a", "2"},
		"config A, B, A": {service(register), func(c *fakeCluster) { editConfig(c); c.converge(); c.config = "a" },
			"+1b, register 1b, -1a, +1a, register 1a, -1b", "1"},
		"config A, B, A while B's Job runs": {service(register), func(c *fakeCluster) { editConfig(c); c.until("register 1b"); c.config = "a" },
			"+1b, register 1b, register 1a, -1b", "1"},
		"a failed Job runs again when deleted": {service(api), afterFailure(func(c *fakeCluster) { c.lastRun().Deleting = true }),
			"expand 2a, api 2a x3, contract 2a, -1a", "2"},
		"a failed Job runs again when edited": {service(api), afterFailure(editConfig), "+2b, expand 2b, api 2b x3, contract 2b, -1a, -2a", "2"},
		"a failure voids the last success": {service(register), func(c *fakeCluster) {
			c.config, c.failing = "b", "register"
			c.converge()
			c.config, c.failing = "a", ""
		}, "+1b, register 1b, register 1a, -1b", "1"},
		"a finished Job that is deleted": {service(api, register), func(c *fakeCluster) { c.Runs = nil }, "", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			c := installed(t, tc.objects)
			tc.change(c)
			c.expectSteps(tc.want)
			testkit.Equal(t, "installed and committed", [2]string{c.Ledger.Installed, c.Ledger.Committed}, [2]string{tc.installed, ""})
		})
	}
}

func TestColdUpgradeStopsAgainAfterARestore(t *testing.T) {
	c := installed(t, service(coldAPI))
	c.target = "2"
	c.expectSteps("+2a, check 2a, api 1a x0, expand 2a, api 2a x3, contract 2a, -1a")

	c.Ledger.Installed = "1"
	for name, job := range c.Ledger.Jobs {
		c.Ledger.Jobs[name] = ledger.Job{Runs: job.Runs}
	}
	c.expectSteps("check 2a, api 2a x0, expand 2a, api 2a x3, contract 2a")
}

func TestAnUpgradeSuspendsACronJob(t *testing.T) {
	cronJob := func(image string) *object.Object {
		return testkit.Object(t, `{apiVersion: batch/v1, kind: CronJob, spec: {suspend: false, image: `+image+`},
  metadata: {name: clean, annotations: {windlass.dev/wave: "70", windlass.dev/stop-wave: "16"}}}`)
	}
	upgrade := transition.Transition{Type: transition.Upgrade, From: "1", To: "2"}
	for name, tc := range map[string]struct {
		running *object.Object
		change  transition.Transition
		want    string
	}{
		"before":              {SetHash(cronJob("old")), upgrade, "16 map[image:old suspend:true];70 map[image:new suspend:false];"},
		"suspended":           {SetHash(suspended(cronJob("old"))), upgrade, "16 map[image:old suspend:true];70 map[image:new suspend:false];"},
		"after":               {SetHash(cronJob("new")), upgrade, "70 map[image:new suspend:false];"},
		"cancelled":           {SetHash(suspended(cronJob("old"))), transition.Transition{Type: transition.Steady}, "70 map[image:new suspend:false];"},
		"new in this upgrade": {nil, upgrade, "70 map[image:new suspend:false];"},
	} {
		stages, err := stagesOf(cronJob("new"), tc.running, tc.change, true)
		testkit.Must(t, err)
		got := ""
		for _, s := range stages {
			got += fmt.Sprint(s.wave, " ", s.object.Object["spec"], ";")
		}
		testkit.Equal(t, name, got, tc.want)
	}
}

func TestInstallOmitsLaterWaves(t *testing.T) {
	c := newFakeCluster(t, service(coldAPI, register))
	c.until("sync 1a")
	c.expectLog("+1a, sync 1a")
	testkit.Equal(t, "installed", c.Ledger.Installed, "")
	c.expectSteps("register 1a, api 1a x3")
	testkit.Equal(t, "installed", c.Ledger.Installed, "1")
}

func TestContractWaitsForTheOldPods(t *testing.T) {
	c := installed(t, service(api))
	c.target, c.unhealthy = "2", "api"
	c.expectSteps("+2a, check 2a, expand 2a, api 2a x3")
	c.expectOutcome(outcome.InProgress, "Deployment api is rolling")

	c.unhealthy, c.LeftoverPod = "", outcome.Progressing("old pod x is still running")
	c.expectSteps("")
	c.expectOutcome(outcome.InProgress, "old pod x")

	c.LeftoverPod = outcome.Done()
	c.expectSteps("contract 2a, -1a")
}

func TestReplicasChangeWhileAWaveWaits(t *testing.T) {
	for name, block := range map[string]func(*fakeCluster){
		"a failed Job":         func(c *fakeCluster) { c.failing = "register" },
		"its own missing part": func(c *fakeCluster) { c.WaitReasons[keyOfDeployment("api")] = "Secret ldap does not exist" },
	} {
		t.Run(name, func(t *testing.T) {
			c := installed(t, service(api, register))
			block(c)
			c.config = "b"
			c.expectSteps("+1b, register 1b")
			c.replicas = 5
			c.expectSteps("api 1a x5")
		})
	}
}

func TestAWaitIsReportedBeforeItsWaveIsReached(t *testing.T) {
	c := newFakeCluster(t, service(api))
	c.WaitReasons[keyOfDeployment("api")] = "Secret ldap does not exist"
	c.reconcile()
	c.expectOutcome(outcome.Dependency, "Secret ldap does not exist")
}

func TestAnUnhealthyWave(t *testing.T) {
	unhealthy := func(serving bool) *fakeCluster {
		c := installed(t, service(conductor))
		c.unhealthy = "conductor"
		c.Health[keyOfDeployment(c.unhealthy)] = Health{Outcome: outcome.Waiting("a node is down"), Serving: serving}
		return c
	}
	c := unhealthy(false)
	c.objects = service(conductor, api)
	c.expectSteps("api 1a x3")
	c.expectOutcome(outcome.Dependency, "a node is down")

	// A changed workload must become healthy before later waves start, and reverting is a change too.
	c.config = "b"
	c.expectSteps("+1b, conductor 1b x3")
	c.config = "a"
	c.expectSteps("conductor 1a x3")

	// An upgrade also waits for an unchanged wave, though a degraded wave that is serving is enough.
	for serving, want := range map[bool]bool{false: false, true: true} {
		c := unhealthy(serving)
		c.target = "2"
		c.until("conductor 2a x3")
		c.Health[keyOfDeployment(c.unhealthy)] = Health{Outcome: outcome.Waiting("a node is down"), Serving: serving}
		c.converge()
		testkit.Equal(t, fmt.Sprint("upgraded, when serving is ", serving), c.Ledger.Installed == "2", want)
	}
}

func TestAChartsMistakesAreErrors(t *testing.T) {
	for want, p := range map[string]chartObject{
		`Job x: windlass.dev/transition is "always", not install`:            testJob("x", 1, "always"),
		`Deployment x: windlass.dev/stop-wave is "soon", not a whole number`: testDeployment("x", 1, map[string]string{annotation.StopWave: "soon"}),
		`Deployment x: windlass.dev/restart-wave is "1.5", not a whole`:      testDeployment("x", 1, map[string]string{annotation.RestartWave: "1.5"}),
	} {
		c := newFakeCluster(t, []chartObject{p})
		c.render()
		_, err := Next(c.Input)
		testkit.Contains(t, err, want)
	}
}

func TestForecastMatchesTheReconciles(t *testing.T) {
	for _, objects := range [][]chartObject{service(api, register), service(coldAPI, conductor), service(twiceAPI)} {
		forecast, c := installed(t, objects), installed(t, objects)
		forecast.target, c.target = "2", "2"
		forecast.render()
		forecast.WaitReasons[keyOfDeployment("api")] = "ignored"
		steps, end, err := Forecast(forecast.Input)
		testkit.Must(t, err)
		var lines []string
		for _, step := range steps {
			if step.Job != nil {
				lines = append(lines, step.Job.GetName()+" "+c.image(step.Job))
			} else {
				lines = append(lines, c.describe(step.Before, step.After))
			}
		}
		c.expectSteps(strings.Join(lines, ", "))
		testkit.Equal[object.Set](t, "the release at the end", end, c.Applied)
		testkit.Equal(t, "the ledger at the end", forecast.Ledger, c.Ledger)
	}
}

func TestOnlyAnInstallRunsJobsBeforeAnObjectIsNeeded(t *testing.T) {
	c := newFakeCluster(t, service(api, testDeployment("user", 0, map[string]string{annotation.NeededWave: "29"})))
	c.unhealthy = "user"
	c.expectSteps("+1a, user 1a x3, sync 1a")
	c.expectOutcome(outcome.InProgress, "Deployment user is rolling")
	c.unhealthy = ""
	c.expectSteps("api 1a x3")

	c.target, c.unhealthy = "2", "user"
	c.expectSteps("+2a, user 2a x3")
}
