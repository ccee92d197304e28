package bmc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bougou/go-ipmi/pkg/client"
	"github.com/bougou/go-ipmi/pkg/command/chassis"
	"github.com/bougou/go-ipmi/pkg/types"
)

type ipmi struct {
	address *url.URL
	login   Login
}

func (b ipmi) IsOff(ctx context.Context) (off bool, err error) {
	err = b.inSession(ctx, "the request for its power state", func(c *client.Client) error {
		state, err := c.GetChassisStatus(ctx)
		off = err == nil && !state.PowerIsOn
		return err
	})
	return off, err
}

func (b ipmi) PowerOff(ctx context.Context) error {
	return b.inSession(ctx, "the request to power off", func(c *client.Client) error {
		_, err := c.ChassisControl(ctx, chassis.ChassisControlPowerDown)
		return err
	})
}

// inSession replaces the library's errors, which quote packets and key exchange codes.
func (b ipmi) inSession(ctx context.Context, what string, request func(*client.Client) error) error {
	port, _ := strconv.Atoi(cmp.Or(b.address.Port(), "623")) // The URL's parser has checked the port.
	c, err := client.NewClient(b.address.Hostname(), port, b.login.User, b.login.Password)
	if err != nil {
		return errors.New("cannot have a user name of more than 16 bytes")
	}
	// These two cipher suites authenticate and encrypt.
	c.WithCipherSuiteID(types.CipherSuiteID17, types.CipherSuiteID3).WithMaxPrivilegeLevel(types.PrivilegeLevelOperator).
		WithTimeout(2 * time.Second).WithRetry(1)
	// Closing frees the socket, and a BMC ends an idle session by itself.
	defer func() { _ = c.Close(ctx) }()
	if err := c.Connect(ctx); err != nil {
		if strings.Contains(err.Error(), "Get Channel Authentication Capabilities") {
			return errNoAnswer
		}
		return errors.New("refuses the login; check the user name and password, that the user is an operator, and that cipher suite 17 or 3 is on")
	}
	if request(c) != nil {
		return fmt.Errorf("does not accept %s", what)
	}
	return nil
}
