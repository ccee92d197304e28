package nodes

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
)

var (
	fencingState = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "windlass_hypervisor_fencing", Help: "1 for the state of a hypervisor that is lost or fenced.",
	}, []string{"namespace", "node", "state"})
	guestsLeft = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "windlass_hypervisor_guests_left", Help: "Guests that are down, because they were not evacuated from a fenced hypervisor.",
	}, []string{"namespace", "node"})
)

// setFencingMetrics replaces the series of a namespace.
func setFencingMetrics(namespace string, statuses map[string]fencing.Status) {
	fencingState.DeletePartialMatch(prometheus.Labels{"namespace": namespace})
	guestsLeft.DeletePartialMatch(prometheus.Labels{"namespace": namespace})
	for node, status := range statuses {
		fencingState.WithLabelValues(namespace, node, string(status.State)).Set(1)
		guestsLeft.WithLabelValues(namespace, node).Set(float64(status.GuestsLeft))
	}
}
