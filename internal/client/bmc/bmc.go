// Package bmc reads and cuts a machine's power through its baseboard management controller.
package bmc

import (
	"context"
	"errors"
	"fmt"
	"net/url"
)

// Client is a BMC. Its errors have no password, and stay the same while their cause does.
type Client interface {
	IsOff(ctx context.Context) (bool, error)
	// PowerOff cuts the power without a shutdown. The machine may still run for a moment when it returns.
	PowerOff(ctx context.Context) error
}

// Login is the content of a BMC's Secret.
type Login struct {
	User, Password string
	// CA has the BMC's own certificate or its CAs, in PEM. Only Redfish uses it.
	CA []byte
}

var errNoAnswer = errors.New("does not answer")

// New returns a client for an address such as ipmi://192.0.2.1 or redfish://192.0.2.1/redfish/v1/Systems/1. It sends no request.
func New(address string, login Login) (Client, error) {
	parsed, err := url.Parse(address)
	switch {
	case err != nil:
		return nil, err
	case parsed.Scheme == "ipmi":
		return ipmi{parsed, login}, nil
	case parsed.Scheme == "redfish":
		return newRedfish(parsed, login)
	}
	return nil, fmt.Errorf("%q begins with neither ipmi:// nor redfish://", address)
}
