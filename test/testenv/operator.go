package testenv

import (
	"context"
	"crypto/x509"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/client/mariadb"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller/login"
	"github.com/windlass-operator/windlass/internal/operator"
)

// Operator is the real operator, in this process, for one namespace. It can be killed after any write.
type Operator struct {
	// Pipeline and Options may be changed before a start.
	Pipeline *pipeline.Pipeline
	Options  operator.Options
	// Network, if set, stands between the operator and the API server.
	Network     transport.WrapperFunc
	Brokers     *Brokers
	Keystone    *Keystone
	Hypervisors *Hypervisors

	t      testing.TB
	config *rest.Config

	mutex   sync.Mutex
	process *process
	writes  []string
	killAt  int
	logins  map[string]mariadb.Login
}

// process stands for one run of the operator. Once the process is dead, none of its requests reaches the API server.
type process struct {
	dead   bool
	cancel context.CancelFunc
	ended  chan struct{}
}

func newPipeline(c *catalog.Catalog) *pipeline.Pipeline {
	options := pipeline.DefaultOptions()
	options.SettleTime = time.Second
	return pipeline.New(c, options)
}

// NewOperator returns an operator that has not been started. Of the cluster it needs only Config, Client and Catalog.
func (c *Cluster) NewOperator(t testing.TB, namespace string) *Operator {
	o := &Operator{t: t, config: c.Config, Pipeline: newPipeline(c.Catalog), logins: map[string]mariadb.Login{}}
	o.Options = operator.Options{
		Namespaces: []string{namespace}, SkipCRDs: true, MetricsAddress: "0", HealthAddress: "0",
		DialMySQL: func(string, string, *x509.CertPool) (login.MySQLAdmin, error) { return database{o}, nil },
		Probe:     (&galera{client: c.Client}).probe,
	}
	o.Brokers = newBrokers()
	o.Options.Probe = probeOVSDB(o.Brokers.probe(o.Options.Probe))
	o.Options.DialAMQP = func(login.Access) login.AMQPAdmin { return o.Brokers }
	o.Keystone = newKeystone(t, c.Client, namespace)
	o.Options.DialKeystone = o.Keystone.Dial
	o.Hypervisors = &Hypervisors{client: c.Client, hosts: map[string]*openstack.Host{}, reasons: map[string]string{}}
	o.Options.Hosts, o.Options.Gateways = o.Hypervisors.forKind, o.Hypervisors.gateway
	o.Options.BMCs, o.Options.Confinement = o.Hypervisors.dialBMC, confinement
	t.Cleanup(o.KillOperator)
	return o
}

// StartOperator starts an operator that shares no state with the previous one, except the pipeline's caches.
func (o *Operator) StartOperator() {
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{cancel: cancel, ended: make(chan struct{})}
	o.mutex.Lock()
	o.process = p
	o.mutex.Unlock()
	config := rest.CopyConfig(o.config)
	config.Wrap(o.Network)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &killableTransport{o, p, next} })
	go func() {
		defer close(p.ended)
		if err := operator.Run(ctx, config, o.Pipeline, o.Options); err != nil && ctx.Err() == nil {
			o.t.Errorf("the operator ended: %v", err)
		}
	}()
}

// KillOperator ends the operator as kill -9 would.
func (o *Operator) KillOperator() {
	o.mutex.Lock()
	p := o.process
	if p != nil {
		p.dead = true
	}
	o.mutex.Unlock()
	if p != nil {
		p.cancel()
		<-p.ended
	}
}

// KillAfter kills the operator once it has made n more writes, and before it learns the result of the last.
func (o *Operator) KillAfter(n int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.killAt = len(o.writes) + n
}

// Killed reports whether the operator is dead.
func (o *Operator) Killed() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.process.dead
}

// Writes lists the method and path of every write that the site's operators have made, except for Events.
func (o *Operator) Writes() []string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return append([]string(nil), o.writes...)
}

// Logins returns the logins that the operator has made on its stand-in database, by user.
func (o *Operator) Logins() map[string]mariadb.Login {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return maps.Clone(o.logins)
}

type killableTransport struct {
	operator *Operator
	process  *process
	next     http.RoundTripper
}

var errKilled = errors.New("the operator has been killed")

func (k *killableTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	o := k.operator
	o.mutex.Lock()
	dead, last := k.process.dead, false
	if !dead && request.Method != http.MethodGet && !strings.Contains(request.URL.Path, "/events") {
		o.writes = append(o.writes, request.Method+" "+request.URL.Path)
		last = len(o.writes) == o.killAt
		k.process.dead = last
	}
	o.mutex.Unlock()
	if dead {
		return nil, errKilled
	}
	if !last {
		return k.next.RoundTrip(request)
	}
	if response, err := k.next.RoundTrip(request.WithContext(context.WithoutCancel(request.Context()))); err == nil {
		_ = response.Body.Close()
	}
	return nil, errKilled
}

type database struct{ *Operator }

func (d database) EnsureLogin(_ context.Context, login mariadb.Login) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.logins[login.User] = login
	return nil
}

func (d database) DropLogin(_ context.Context, user string) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	delete(d.logins, user)
	return nil
}

func (database) Close() error { return nil }
