package broker

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	// ManagementPort serves the API, over TLS.
	ManagementPort = "15671"
	// Administrator may do everything, from anywhere.
	Administrator = "yaook-sys-maint"
	// Supervisor is the login of windlass-pod, on the pod's loopback.
	Supervisor = "windlass"
)

// Reserved reports whether a login belongs to RabbitMQ or to windlass.
func Reserved(user string) bool {
	return slices.Contains([]string{Administrator, Supervisor, "guest"}, user)
}

// StatusError is an answer other than success. It leaves out the body, which may quote the request.
type StatusError struct {
	Request string
	Code    int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("RabbitMQ answers %s with %d %s", e.Request, e.Code, http.StatusText(e.Code))
}

// HasStatus reports whether err is an answer with this code.
func HasStatus(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == code
}

// Unreachable reports whether err says that no broker answered.
func Unreachable(err error) bool {
	var network *net.OpError
	return errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded)
}

// Client talks to the management API.
type Client struct {
	http           *http.Client
	base           string
	user, password string
}

// NewClient returns a client for the API at HOST:PORT. It connects when it is first used.
func NewClient(address, user, password string, config *tls.Config) *Client {
	return &Client{base: "https://" + address + "/api/", user: user, password: password, http: &http.Client{
		Timeout:   15 * time.Second,
		Transport: &http.Transport{TLSClientConfig: config, DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext},
	}}
}

// Close ends the client's connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

func (c *Client) do(ctx context.Context, method, path string, body, into any) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, &encoded)
	if err != nil {
		return err
	}
	request.SetBasicAuth(c.user, c.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		name, _, _ := strings.Cut(path, "?")
		return &StatusError{Request: method + " " + name, Code: response.StatusCode}
	}
	if err != nil || into == nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

func (c *Client) get(ctx context.Context, path string, into any) error {
	return c.do(ctx, http.MethodGet, path, nil, into)
}

// Login is a user of one virtual host.
type Login struct {
	User, Password, VirtualHost string
	// Permissions is nil for every right.
	Permissions *Permissions
	// ExpiringQueues are topics whose queues TOPIC.* are deleted when unused.
	ExpiringQueues []string
}

// EnsureLogin creates the user and, if missing, the virtual host. The user loses all permissions in other virtual hosts.
func (c *Client) EnsureLogin(ctx context.Context, login Login) error {
	user, host := url.PathEscape(login.User), url.PathEscape(login.VirtualHost)
	// An existing virtual host keeps its settings.
	err := c.get(ctx, "vhosts/"+host+"?disable_stats=true", nil)
	if HasStatus(err, http.StatusNotFound) {
		err = c.do(ctx, http.MethodPut, "vhosts/"+host, map[string]string{"default_queue_type": "quorum"}, nil)
	}
	if err != nil {
		return err
	}
	if err := c.putUser(ctx, login.User, login.Password, ""); err != nil {
		return err
	}
	var granted []struct{ Vhost string }
	if err := c.get(ctx, "users/"+user+"/permissions", &granted); err != nil {
		return err
	}
	for _, other := range granted {
		if other.Vhost != login.VirtualHost {
			err = errors.Join(err, c.do(ctx, http.MethodDelete, "permissions/"+url.PathEscape(other.Vhost)+"/"+user, nil, nil))
		}
	}
	return errors.Join(err, c.setPermissions(ctx, login), c.setExpiry(ctx, login))
}

// EnsureAdministrator sets the administrator's password.
func (c *Client) EnsureAdministrator(ctx context.Context, password string) error {
	if err := c.putUser(ctx, Administrator, password, "administrator"); err != nil {
		return err
	}
	return c.grant(ctx, Administrator, "/", allPermissions)
}

// putUser sends a hash, so that no log of the broker can hold the password.
func (c *Client) putUser(ctx context.Context, user, password, tags string) error {
	return c.do(ctx, http.MethodPut, "users/"+url.PathEscape(user), NewUser(user, password, tags), nil)
}

// User is a user in the format of the API and of a definitions file.
type User struct {
	Name      string `json:"name"`
	Hash      string `json:"password_hash"`
	Algorithm string `json:"hashing_algorithm"`
	Tags      string `json:"tags"`
}

// NewUser hashes the password as RabbitMQ does.
func NewUser(name, password, tags string) User {
	salt := make([]byte, 4)
	_, _ = rand.Read(salt) // rand.Read never fails.
	sum := sha256.Sum256(slices.Concat(salt, []byte(password)))
	hash := base64.StdEncoding.EncodeToString(slices.Concat(salt, sum[:]))
	return User{Name: name, Hash: hash, Algorithm: "rabbit_password_hashing_sha256", Tags: tags}
}

// DropLogin deletes a user and ends its connections. Its virtual host and its queues stay.
func (c *Client) DropLogin(ctx context.Context, user string) error {
	if err := c.do(ctx, http.MethodDelete, "users/"+url.PathEscape(user), nil, nil); err != nil && !HasStatus(err, http.StatusNotFound) {
		return err
	}
	return c.setExpiry(ctx, Login{User: user})
}
