package login

import (
	"context"
	"crypto/tls"
	"errors"
	"net"

	"github.com/windlass-operator/windlass/internal/client/broker"
	"github.com/windlass-operator/windlass/pkg/api/finding"
)

// AMQPAdmin is an administrator's connection to a message broker.
type AMQPAdmin = admin[broker.Login]

// AMQPDialer connects to a message broker. It is the Driver of AMQPUser.
type AMQPDialer func(Access) AMQPAdmin

// DialRabbitMQ is the AMQPDialer for real servers.
func DialRabbitMQ(access Access) AMQPAdmin {
	config := &tls.Config{RootCAs: access.Roots, MinVersion: tls.VersionTLS12}
	return broker.NewClient(net.JoinHostPort(access.Host, broker.ManagementPort), broker.Administrator, access.Password, config)
}

func (dial AMQPDialer) ensure(ctx context.Context, access Access, wanted *spec, password string) (finding.List, error) {
	server := dial(access)
	err := server.EnsureLogin(ctx, broker.Login{
		User: wanted.User, Password: password, VirtualHost: wanted.VirtualHost, ExpiringQueues: wanted.ExpiringQueues,
		Permissions: wanted.Permissions,
	})
	return nil, errors.Join(err, server.Close())
}

func (dial AMQPDialer) drop(ctx context.Context, access Access, user string) error {
	server := dial(access)
	return errors.Join(server.DropLogin(ctx, user), server.Close())
}

func (AMQPDialer) reserved(user string) bool  { return broker.Reserved(user) }
func (AMQPDialer) unreachable(err error) bool { return broker.Unreachable(err) }
