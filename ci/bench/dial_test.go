//go:build bench

package bench

import (
	"context"
	"net"
	"os"
	"strings"
)

// These variables have the addresses of the stand-ins for Keystone, and for Nova and Neutron. The stand-ins run outside the
// contender, so that their CPU time is not counted. The baseline is built with this file too.
const (
	keystoneVariable = "BENCH_KEYSTONE"
	servicesVariable = "BENCH_SERVICES"
)

func dialStandIns(ctx context.Context, network, address string) (net.Conn, error) {
	variable := servicesVariable
	if strings.HasPrefix(address, "keystone.") {
		variable = keystoneVariable
	}
	return (&net.Dialer{}).DialContext(ctx, network, os.Getenv(variable))
}
