package broker

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
)

// Permissions are regular expressions for the names of the queues and exchanges that a user may declare, write to and read from.
type Permissions struct {
	Configure string `json:"configure"`
	Write     string `json:"write"`
	Read      string `json:"read"`
	// Topics limit the routing keys on topic exchanges.
	Topics []TopicPermissions `json:"topics,omitempty"`
}

// TopicPermissions are regular expressions for the routing keys with which a user may publish to an exchange, and bind to it.
type TopicPermissions struct {
	Exchange string `json:"exchange"`
	Write    string `json:"write"`
	Read     string `json:"read"`
}

var allPermissions = &Permissions{Configure: ".*", Write: ".*", Read: ".*"}

func (c *Client) grant(ctx context.Context, user, host string, wanted *Permissions) error {
	body := Permissions{Configure: wanted.Configure, Write: wanted.Write, Read: wanted.Read}
	return c.do(ctx, http.MethodPut, "permissions/"+url.PathEscape(host)+"/"+url.PathEscape(user), body, nil)
}

// setPermissions limits the topics first, because a user without topic permissions may use every routing key.
func (c *Client) setPermissions(ctx context.Context, login Login) error {
	wanted, user := cmp.Or(login.Permissions, allPermissions), url.PathEscape(login.User)
	path := "topic-permissions/" + url.PathEscape(login.VirtualHost) + "/" + user
	var present []TopicPermissions
	if err := c.get(ctx, path, &present); err != nil && !HasStatus(err, http.StatusNotFound) {
		return err
	}
	var err error
	for _, topic := range wanted.Topics {
		if !slices.Contains(present, topic) {
			err = errors.Join(err, c.do(ctx, http.MethodPut, path, topic, nil))
		}
	}
	for _, topic := range present {
		if !slices.ContainsFunc(wanted.Topics, func(t TopicPermissions) bool { return t.Exchange == topic.Exchange }) {
			err = errors.Join(err, c.do(ctx, http.MethodDelete, path+"/"+url.PathEscape(topic.Exchange), nil, nil))
		}
	}
	if err != nil {
		return err
	}
	return c.grant(ctx, login.User, login.VirtualHost, wanted)
}
