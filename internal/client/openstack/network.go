package openstack

import (
	"context"
	"net/url"

	"github.com/gophercloud/gophercloud/v2"
)

var neutron = endpoint{title: "Neutron", service: "neutron-api", port: 9696, path: "/v2.0"}

// Network returns a client of Neutron with the OVN driver.
func (c *Cloud) Network() Hosts { return network{c} }

type network struct{ *Cloud }

type agent struct {
	ID, Host, Binary string
	Alive            bool
}

func listAgents(ctx context.Context, api *gophercloud.ServiceClient) ([]agent, error) {
	var body struct{ Agents []agent }
	err := get(ctx, api, "agents", &body)
	return body.Agents, err
}

// Reports counts a host as up if it has an OVN chassis and all of its agents are alive.
func (n network) Reports(ctx context.Context) (map[string]HostReport, error) {
	reports := map[string]HostReport{}
	return reports, n.withAPI(ctx, neutron, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		agents, err := listAgents(ctx, api)
		dead, heard := map[string]bool{}, map[string]bool{}
		for _, a := range agents {
			dead[a.Host], heard[a.Host] = dead[a.Host] || !a.Alive, heard[a.Host] || a.Alive
		}
		for _, a := range agents {
			if a.Binary == "ovn-controller" {
				reports[a.Host] = HostReport{Up: !dead[a.Host], Silent: !heard[a.Host]}
			}
		}
		return err
	})
}

// Remove deletes the host's agents, which makes Neutron delete its chassis.
func (n network) Remove(ctx context.Context, host string) error {
	return n.withAPI(ctx, neutron, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		agents, err := listAgents(ctx, api)
		for _, a := range agents {
			if err == nil && a.Host == host {
				_, _, err = gophercloud.ParseResponse(api.Delete(ctx, api.ServiceURL("agents", url.PathEscape(a.ID)), nil)) //nolint:bodyclose // gophercloud closes the body.
				err = ignoreNotFound(err)
			}
		}
		return err
	})
}
