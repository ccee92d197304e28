package openstack

import (
	"context"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/hypervisors"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/services"
)

// Evacuator is what fencing and spare nodes need from Nova.
type Evacuator interface {
	Read(ctx context.Context, host string) (Host, error)
	SetEnabled(ctx context.Context, host string, enabled bool) error
	Disable(ctx context.Context, host, reason string) error
	// ForceDown with false is refused until the host has removed its copies of the evacuated guests.
	ForceDown(ctx context.Context, host string, down bool) error
	// Evacuate starts a guest on another host, which Nova chooses if destination is empty. Nova does not check that the guest
	// has stopped on its host, nor that no other evacuation is under way.
	Evacuate(ctx context.Context, guest, destination string) error
	// EmptyHosts lists the hosts that have no guests.
	EmptyHosts(ctx context.Context) ([]string, error)
}

func (c compute) Disable(ctx context.Context, host, reason string) error {
	return c.updateService(ctx, host, services.UpdateOpts{Status: services.ServiceDisabled, DisabledReason: reason})
}

// forcedDown can also be false, which gophercloud's options leave out.
type forcedDown bool

func (down forcedDown) ToServiceUpdateMap() (map[string]any, error) {
	return map[string]any{"forced_down": down}, nil
}

func (c compute) ForceDown(ctx context.Context, host string, down bool) error {
	return c.updateService(ctx, host, forcedDown(down))
}

// Evacuate does without gophercloud's function, which sends a field that this microversion refuses, and expects a body.
func (c compute) Evacuate(ctx context.Context, guest, destination string) error {
	type action struct {
		Host string `json:"host,omitempty"`
	}
	return c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		body, options := map[string]action{"evacuate": {destination}}, &gophercloud.RequestOpts{OkCodes: []int{http.StatusOK}}
		_, _, err := gophercloud.ParseResponse(api.Post(ctx, api.ServiceURL("servers", guest, "action"), body, nil, options)) //nolint:bodyclose // gophercloud closes the body.
		return err
	})
}

func (c compute) EmptyHosts(ctx context.Context) (hosts []string, err error) {
	err = c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		all, err := listAll(ctx, hypervisors.List(api, nil), hypervisors.ExtractHypervisors)
		for _, hypervisor := range all {
			if hypervisor.RunningVMs == 0 {
				hosts = append(hosts, hypervisor.Service.Host)
			}
		}
		return err
	})
	return hosts, err
}
