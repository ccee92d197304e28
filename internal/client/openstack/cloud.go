package openstack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
)

// Cloud reaches the services of one namespace at their fixed names, as Keystone's administrator.
type Cloud struct {
	keystone  *Keystone
	namespace string
	// ca has the CA certificates of the services, in PEM.
	ca string
}

// OpenCloud sends no request. It shares its token with the callers of Open.
func (s *Sessions) OpenCloud(key string, login Login, namespace, ca string) *Cloud {
	return &Cloud{keystone: s.Open(key, login), namespace: namespace, ca: ca}
}

// Hosts is a service that runs a process on each node.
type Hosts interface {
	// Reports has an entry for each host that the service knows.
	Reports(ctx context.Context) (map[string]HostReport, error)
	// Remove makes the service forget a host whose process has ended. It is safe to repeat.
	Remove(ctx context.Context, host string) error
}

// HostReport is what a service says of a host.
type HostReport struct {
	Up bool
	// Silent says that the service hears nothing at all from the host.
	Silent bool
	// LastHeartbeat is zero if the service does not keep it up to date.
	LastHeartbeat    time.Time
	DisabledForDrain bool
	// DisabledReason is empty only for an enabled host.
	DisabledReason string
	ForcedDown     bool
}

// RefusedError is a service's rejection of a request, such as HTTP status 403 or 409.
type RefusedError struct {
	Status  int
	Message string
}

func (e *RefusedError) Error() string { return fmt.Sprintf("answers %d: %s", e.Status, e.Message) }

// IsConflict reports whether a service has refused a request with HTTP status 409.
func IsConflict(err error) bool { return refusedWith(err, http.StatusConflict) }

// IsNotFound reports whether a service has refused a request with HTTP status 404.
func IsNotFound(err error) bool { return refusedWith(err, http.StatusNotFound) }

func refusedWith(err error, status int) bool {
	refused, ok := errors.AsType[*RefusedError](err)
	return ok && refused.Status == status
}

// endpoint is an API behind a Service.
type endpoint struct {
	title, service     string
	port               int
	path               string
	kind, microversion string
}

// withAPI calls work with an authenticated client, and again if the token has expired. Errors start with the service's name.
func (c *Cloud) withAPI(ctx context.Context, e endpoint, work func(context.Context, *gophercloud.ServiceClient) error) error {
	api, err := newAPI(Login{URL: fmt.Sprintf("https://%s.%s.svc:%d%s", e.service, c.namespace, e.port, e.path), CA: c.ca}, c.keystone.dial)
	if err != nil {
		return err
	}
	api.Type, api.Microversion = e.kind, e.microversion
	var failure error
	_, err = c.keystone.run(ctx, func(ctx context.Context, call *call) error {
		api.SetToken(call.api.Token())
		if failure = work(ctx, api); gophercloud.ResponseCodeIs(failure, http.StatusUnauthorized) {
			return failure
		}
		return nil
	})
	if failure == nil && err != nil {
		e.title = "Keystone"
	} else if err = asRefusedError(failure); err == nil {
		return nil
	}
	return fmt.Errorf("%s %w", e.title, err)
}

// asRefusedError extracts the message of an error response, which each service puts under a different key.
func asRefusedError(err error) error {
	response, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered || response.Actual == http.StatusUnauthorized || response.Actual >= http.StatusInternalServerError {
		return describeError(err)
	}
	refused := &RefusedError{Status: response.Actual, Message: http.StatusText(response.Actual)}
	type detail struct {
		Message string `json:"message"`
	}
	var bare detail
	var body map[string]detail
	// Other bodies leave the status text.
	_, _ = json.Unmarshal(response.Body, &bare), json.Unmarshal(response.Body, &body)
	for _, found := range append(slices.Collect(maps.Values(body)), bare) {
		if found.Message != "" {
			// Glance's messages are HTML.
			refused.Message = strings.TrimSpace(strings.ReplaceAll(found.Message, "<br />", ""))
		}
	}
	return refused
}

func ignoreNotFound(err error) error {
	if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		return nil
	}
	return err
}
