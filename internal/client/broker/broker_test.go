package broker

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/test/testkit"
)

func TestParseOrder(t *testing.T) {
	for text, want := range map[string]Order{
		"found":        {Verb: Found},
		"serve X":      {Verb: Serve, Cluster: "X"},
		"forget X 2":   {Verb: Forget, Cluster: "X", Peer: 2},
		"":             {},
		"forget X":     {},
		"forget X two": {},
	} {
		testkit.Equal(t, text, ParseOrder(text), want)
	}
}

func TestNodeNames(t *testing.T) {
	node := Node("rabbit@my-1-mq-2.my-1-mq.cloud.svc.cluster.local")
	testkit.Equal(t, "ordinal", node.Ordinal(), 2)
	testkit.Equal(t, "peer", node.Peer(0), "rabbit@my-1-mq-0.my-1-mq.cloud.svc.cluster.local")
	testkit.Equal(t, "ordinal of another name", Node("rabbit@localhost").Ordinal(), -1)
}

func TestCountQueues(t *testing.T) {
	self, other, both := []Node{"a"}, []Node{"b"}, []Node{"a", "b"}
	for name, test := range map[string]struct {
		queue queue
		want  Overview
	}{
		"replicated":           {queue{Type: "quorum", Durable: true, Members: both, Online: both}, Overview{WithReplica: 1}},
		"a replica offline":    {queue{Type: "quorum", Durable: true, Members: both, Online: self}, Overview{WithReplica: 1, Degraded: 1}},
		"elsewhere":            {queue{Type: "quorum", Durable: true, Members: other, Online: other}, Overview{WithoutReplica: 1}},
		"a stream only here":   {queue{Type: "stream", Durable: true, Members: self, Online: self}, Overview{Unreplicated: 1}},
		"classic, here":        {queue{Type: "classic", Durable: true, Node: "a"}, Overview{Unreplicated: 1}},
		"classic, elsewhere":   {queue{Type: "classic", Durable: true, Node: "b"}, Overview{}},
		"one connection's own": {queue{Type: "classic", Durable: true, Exclusive: true, Node: "a"}, Overview{}},
	} {
		testkit.Equal(t, name, countQueues([]queue{test.queue}, "a"), test.want)
	}
}

func TestKhepriIsNotAmongTheFlagsToEnable(t *testing.T) {
	for flag, want := range map[featureFlag]Overview{
		{"other", "disabled", "stable"}:          {DisabledFlags: 1, FlagsToEnable: []string{"other"}},
		{"other", "enabled", "stable"}:           {},
		{KhepriFlag, "disabled", "experimental"}: {},
		{KhepriFlag, "disabled", "stable"}:       {Khepri: KhepriAvailable},
		{KhepriFlag, "state_changing", "stable"}: {Khepri: KhepriAvailable},
		{KhepriFlag, "enabled", "required"}:      {Khepri: KhepriEnabled},
	} {
		var got Overview
		got.addFlags([]featureFlag{flag})
		testkit.Equal(t, flag.Name+" "+flag.State, got, want)
	}
}

// newClient returns a client whose server passes each request to handle, as "METHOD PATH" and the body.
func newClient(t *testing.T, handle func(w http.ResponseWriter, request, body string)) *Client {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		handle(w, r.Method+" "+strings.TrimPrefix(r.URL.EscapedPath(), "/api/"), string(body))
	}))
	t.Cleanup(server.Close)
	return NewClient(server.Listener.Addr().String(), Administrator, "x", server.Client().Transport.(*http.Transport).TLSClientConfig)
}

func TestMovingAndDroppingALoginKeepsItsData(t *testing.T) {
	var changes []string
	client := newClient(t, func(w http.ResponseWriter, request, body string) {
		if strings.Contains(body, "hunter2") {
			t.Errorf("%s gets the password", request)
		}
		if !strings.HasPrefix(request, "GET ") {
			changes = append(changes, request)
		}
		switch request {
		case "GET users/ada/permissions":
			_, _ = io.WriteString(w, `[{"vhost": "/"}]`)
		case "GET operator-policies":
			_, _ = io.WriteString(w, `[]`)
		case "GET vhosts/shop", "GET topic-permissions/shop/ada", "DELETE users/ada":
			w.WriteHeader(http.StatusNotFound)
		}
	})

	testkit.Must(t, client.EnsureLogin(t.Context(), Login{User: "ada", Password: "hunter2", VirtualHost: "shop"}))
	testkit.Must(t, client.DropLogin(t.Context(), "ada"))

	testkit.Equal(t, "changes", changes, []string{
		"PUT vhosts/shop", "PUT users/ada", "DELETE permissions/%2F/ada", "PUT permissions/shop/ada", "DELETE users/ada",
	})
}

func TestExpiryFollowsItsLoginAndLeavesOtherPolicies(t *testing.T) {
	var changes []string
	client := newClient(t, func(w http.ResponseWriter, request, body string) {
		if strings.HasPrefix(request, "GET ") {
			_, _ = io.WriteString(w, `[{"vhost": "/", "name": "windlass-ada"}, {"vhost": "/", "name": "windlass-bob"}]`)
		} else if method, path, found := strings.Cut(request, "operator-policies/"); found {
			changes = append(changes, strings.TrimSpace(method+path+" "+body))
		}
	})

	testkit.Must(t, client.EnsureLogin(t.Context(), Login{User: "ada", VirtualHost: "shop", ExpiringQueues: []string{"a.b", "c"}}))
	testkit.Must(t, client.DropLogin(t.Context(), "bob"))

	testkit.Equal(t, "changes", changes, []string{
		"DELETE %2F/windlass-ada",
		`PUT shop/windlass-ada {"apply-to":"queues","definition":{"expires":1800000},"pattern":"^(a\\.b|c)\\."}`,
		"DELETE %2F/windlass-bob",
	})
}

func TestTopicsAreLimitedBeforeALoginGetsItsPermissions(t *testing.T) {
	var changes []string
	client := newClient(t, func(w http.ResponseWriter, request, body string) {
		switch {
		case request == "GET topic-permissions/shop/ada":
			_, _ = io.WriteString(w, `[{"exchange": "old", "write": "", "read": ""}]`)
		case strings.HasPrefix(request, "GET "):
			_, _ = io.WriteString(w, `[]`)
		case strings.Contains(request, "permissions/"):
			changes = append(changes, strings.TrimSpace(request+" "+body))
		}
	})
	limited := &Permissions{Configure: "c", Write: "w", Read: "r", Topics: []TopicPermissions{{"orders", "tw", "tr"}}}
	testkit.Must(t, client.EnsureLogin(t.Context(), Login{User: "ada", VirtualHost: "shop", Permissions: limited}))
	testkit.Equal(t, "changes", changes, []string{
		`PUT topic-permissions/shop/ada {"exchange":"orders","write":"tw","read":"tr"}`, "DELETE topic-permissions/shop/ada/old",
		`PUT permissions/shop/ada {"configure":"c","write":"w","read":"r"}`,
	})
}
