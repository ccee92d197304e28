//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// addExternalNetwork makes the external network NAME on the physical network public, with the addresses PREFIX.0/24, and makes it the
// gateway of the guests' router.
func (c *cloud) addExternalNetwork(name, prefix string, provider ...string) {
	c.t.Helper()
	if _, err := c.try("", "../openstack", "network", "show", name); err != nil {
		c.openstack(append([]string{"network", "create", name, "--external", "--provider-physical-network=public"}, provider...)...)
		c.openstack("subnet", "create", name, "--network", name, "--subnet-range", prefix+".0/24", "--no-dhcp",
			"--allocation-pool", fmt.Sprintf("start=%s.100,end=%[1]s.200", prefix))
	}
	if _, err := c.try("", "../openstack", "router", "show", "guest"); err != nil {
		c.openstack("router", "create", "guest")
		c.openstack("router", "add", "subnet", "guest", "guest")
	}
	c.openstack("router", "set", "guest", "--external-gateway", name)
}

// addFlatNetwork also puts the scenario itself on that network, through the cluster's bridge "provider".
func (c *cloud) addFlatNetwork() {
	c.t.Helper()
	c.run("ip", "address", "replace", "203.0.113.1/24", "dev", "provider")
	c.addExternalNetwork("flat", "203.0.113", "--provider-network-type=flat")
}

func (g guest) floatingIP(network string) string {
	g.t.Helper()
	return g.floatingIPOf(g.openstack("port", "list", "--server", g.name, "-f", "value", "-c", "ID"), network)
}

func (c *cloud) floatingIPOf(port, network string) string {
	c.t.Helper()
	if address := c.openstack("floating", "ip", "list", "--port", port, "-f", "value", "-c", "Floating IP Address"); address != "" {
		return address
	}
	return c.openstack("floating", "ip", "create", network, "--port", port, "-f", "value", "-c", "floating_ip_address")
}

func (c *cloud) awaitPing(address string) {
	c.t.Helper()
	c.Eventually(address+" answers", func() bool {
		_, err := c.try("", "busybox", "ping", "-c", "1", "-W", "3", address)
		return err == nil
	})
}

const pingInterval = 200 * time.Millisecond

var pingSummary = regexp.MustCompile(`(\d+) packets transmitted, (\d+) packets received`)

// pingDuring pings an address five times a second, from before do until the address answers after it. It returns the number of lost pings.
func (c *cloud) pingDuring(what, address string, do func()) (lost int) {
	c.t.Helper()
	c.awaitPing(address)
	var output bytes.Buffer
	ping := exec.CommandContext(c.t.Context(), "busybox", "ping", "-i", fmt.Sprint(pingInterval.Seconds()), address)
	ping.Stdout = &output
	start := time.Now()
	must(c.t, ping.Start())
	c.step(what, do)
	c.awaitPing(address)
	// The last request needs time for its answer.
	time.Sleep(time.Second)
	must(c.t, ping.Process.Signal(os.Interrupt))
	_ = ping.Wait() // ping fails if nothing has answered, which the count shows too.
	answered, last := map[int]bool{}, -1
	for _, match := range regexp.MustCompile(`seq=(\d+)`).FindAllStringSubmatch(output.String(), -1) {
		number := mustValue(strconv.Atoi(match[1]))
		answered[number], last = true, max(last, number)
	}
	if last < 0 {
		c.t.Fatalf("no ping was answered: %s", pingSummary.FindString(output.String()))
	}
	lost = last + 1 - len(answered)
	c.t.Logf("%s: %d of %d pings lost", what, lost, last+1)
	c.logGaps(start, slices.Sorted(maps.Keys(answered)))
	return lost
}

// logGaps says when pings were lost, for a comparison with the pods' logs. answered has the sorted sequence numbers of the answers.
func (c *cloud) logGaps(start time.Time, answered []int) {
	expected := 0
	for _, number := range answered {
		if number > expected {
			c.t.Logf("%d pings lost from about %s", number-expected, start.Add(time.Duration(expected)*pingInterval).UTC().Format("15:04:05.0"))
		}
		expected = number + 1
	}
}

// fetch sends a request on a new connection. With a body, the request is a POST.
func (c *cloud) fetch(url, body string) (string, error) {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	request := mustValue(http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(body)))
	response, err := (&http.Client{Timeout: 3 * time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, text)
	}
	return strings.TrimSpace(string(text)), err
}
