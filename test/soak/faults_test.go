package soak

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// faults spoils one request in 50 while it is on.
type faults struct {
	mutex  sync.Mutex
	random *rand.Rand
	on     bool
	counts map[string]int
}

func (f *faults) turn(on bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.on = on
}

func (f *faults) next(request *http.Request) (fault string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	// An operator that cannot start ends, and Kubernetes starts another. That is the soak's kill.
	starts := !strings.Contains(request.URL.Path, "/namespaces/")
	if !f.on || starts || f.random.IntN(50) != 0 {
		return ""
	}
	fault = []string{"429", "time-out", "lost answer", "conflict"}[f.random.IntN(4)]
	if fault == "conflict" && request.Method != http.MethodPut && request.Method != http.MethodPatch {
		return ""
	}
	f.counts[fault]++
	return fault
}

func (f *faults) wrap(next http.RoundTripper) http.RoundTripper { return faulty{f, next} }

type faulty struct {
	*faults
	server http.RoundTripper
}

func (f faulty) RoundTrip(request *http.Request) (*http.Response, error) {
	switch f.next(request) {
	case "429":
		return refusal(apierrors.NewTooManyRequests("injected", 0))
	case "conflict":
		return refusal(apierrors.NewConflict(schema.GroupResource{}, "injected", nil))
	case "lost answer":
		if response, err := f.server.RoundTrip(request); err == nil {
			_ = response.Body.Close()
		}
		return nil, context.DeadlineExceeded
	case "time-out":
		return nil, context.DeadlineExceeded
	}
	return f.server.RoundTrip(request)
}

func refusal(err *apierrors.StatusError) (*http.Response, error) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	body, failure := json.Marshal(status)
	return &http.Response{
		StatusCode: int(status.Code), Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(string(body))),
	}, failure
}
