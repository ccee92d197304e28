package service

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

var (
	upgrading = resourceGauge("windlass_upgrade_in_progress", "1 while a resource goes from one release to another, its checks included.")
	hasQuorum = resourceGauge("windlass_quorum", "1 while an installed cluster of databases or brokers has the members that it needs to serve.")
)

// expiryCollector keeps the certificates by resource. A GaugeVec would search the certificates of all nodes to drop those of one.
type expiryCollector struct {
	// byResource maps a resourceKey to the expiry of each certificate, by the name of its Secret.
	byResource sync.Map
}

type resourceKey struct{ kind, namespace, name string }

var (
	expiry      = &expiryCollector{}
	expiryGauge = prometheus.NewDesc("windlass_certificate_expiry_timestamp_seconds", "When the certificate in a Secret that a resource uses expires.",
		[]string{"kind", "namespace", "name", "secret"}, nil)
)

func init() { metrics.Registry.MustRegister(expiry) }

func (*expiryCollector) Describe(to chan<- *prometheus.Desc) { to <- expiryGauge }

func (c *expiryCollector) Collect(to chan<- prometheus.Metric) {
	for key, certificates := range c.byResource.Range {
		resource := key.(resourceKey)
		for secret, expires := range certificates.(map[string]int64) {
			to <- prometheus.MustNewConstMetric(expiryGauge, prometheus.GaugeValue, float64(expires), resource.kind, resource.namespace, resource.name, secret)
		}
	}
}

var jobRuns = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "windlass_job_runs_total",
	Help: "Runs of Jobs that have ended, by their result.",
}, []string{"kind", "job_name", "result"})

func resourceGauge(name, help string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"kind", "namespace", "name"})
}

func (r *reconciliation) metricKey() resourceKey {
	return resourceKey{r.Kind.Name, r.Resource.GetNamespace(), r.Resource.GetName()}
}

func (r *reconciliation) metricLabels() prometheus.Labels {
	return prometheus.Labels{"kind": r.Kind.Name, "namespace": r.Resource.GetNamespace(), "name": r.Resource.GetName()}
}

// updateMetrics sets the gauges whose inputs the reconcile got far enough to read.
func (r *reconciliation) updateMetrics() {
	if r.health == nil {
		return
	}
	installed := r.ledger.Installed != ""
	checking := r.result != nil && r.result.Transition.Type == transition.Upgrade && !r.plan.Complete
	upgrading.With(r.metricLabels()).Set(gaugeValue(checking || (installed && r.ledger.Committed != "")))
	for key, o := range r.Release.Applied {
		if installed && object.Annotation(o, annotation.Members) != "" {
			hasQuorum.With(r.metricLabels()).Set(gaugeValue(r.health[key].Serving))
		}
	}
	if r.result != nil && r.result.Snapshot != nil {
		r.updateCertificateMetrics(r.result.Snapshot)
	}
}

// updateCertificateMetrics covers every Secret that the hooks have read, whatever its issuer.
func (r *reconciliation) updateCertificateMetrics(snapshot *hooks.Snapshot) {
	certificates := map[string]int64{}
	for key, data := range snapshot.Data {
		if chain, err := certutil.ParseCertsPEM(data[corev1.TLSCertKey]); err == nil && key.Kind == "Secret" {
			certificates[key.Name] = chain[0].NotAfter.Unix()
		}
	}
	expiry.byResource.Store(r.metricKey(), certificates)
}

func (r *reconciliation) deleteMetrics() {
	upgrading.Delete(r.metricLabels())
	hasQuorum.Delete(r.metricLabels())
	expiry.byResource.Delete(r.metricKey())
}

func gaugeValue(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
