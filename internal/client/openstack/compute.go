package openstack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/services"
	"github.com/gophercloud/gophercloud/v2/openstack/placement/v1/resourceproviders"
	"github.com/gophercloud/gophercloud/v2/pagination"
)

// Hypervisors are Hosts with guests. By design, no method deletes or evacuates a guest; see Evacuator.
type Hypervisors interface {
	Hosts
	Read(ctx context.Context, host string) (Host, error)
	// GuestsRun reports whether any hypervisor has a guest that is not stopped.
	GuestsRun(ctx context.Context) (bool, error)
	SetEnabled(ctx context.Context, host string, enabled bool) error
	Migrate(ctx context.Context, move Move) error
	// Confirm ends a cold migration. The error is a conflict unless the guest is in VERIFY_RESIZE because of a migration.
	Confirm(ctx context.Context, guest string) error
}

// The reasons for which windlass disables a host.
const (
	drainReason = "drained by windlass"
	FenceReason = "fenced by windlass"
	SpareReason = "kept as a spare by windlass"
)

var (
	// From microversion 2.69 on, Nova also lists the services of a cell that is down.
	nova      = endpoint{"Nova", "nova-api", 8774, "/v2.1", "compute", "2.69"}
	placement = endpoint{"Placement", "placement", 8778, "", "placement", "1.14"}
)

// Compute returns a client of Nova and Placement, which also implements Hypervisors and Evacuator.
func (c *Cloud) Compute() Hosts { return compute{c} }

type compute struct{ *Cloud }

type computeService struct {
	ID, Host, Status, State string
	DisabledReason          string                          `json:"disabled_reason"`
	ForcedDown              bool                            `json:"forced_down"`
	Updated                 gophercloud.JSONRFC3339MilliNoZ `json:"updated_at"`
}

func (s computeService) report() HostReport {
	report := HostReport{Up: s.State == "up", Silent: s.State == "down", LastHeartbeat: time.Time(s.Updated), ForcedDown: s.ForcedDown}
	if s.Status == "disabled" {
		report.DisabledReason, report.DisabledForDrain = cmp.Or(s.DisabledReason, "no reason"), s.DisabledReason == drainReason
	}
	return report
}

// listServices lists all hosts if host is empty. gophercloud's type cannot decode a service whose cell is down.
func listServices(ctx context.Context, api *gophercloud.ServiceClient, host string) ([]computeService, error) {
	query, err := services.ListOpts{Binary: "nova-compute", Host: host}.ToServicesListQuery()
	if err != nil {
		return nil, err
	}
	var body struct{ Services []computeService }
	err = get(ctx, api, "os-services"+query, &body)
	return body.Services, err
}

func get(ctx context.Context, api *gophercloud.ServiceClient, path string, into any) error {
	_, _, err := gophercloud.ParseResponse(api.Get(ctx, api.ServiceURL(path), into, nil)) //nolint:bodyclose // gophercloud closes the body.
	return err
}

// withService calls work with a host's compute service, if the host has one.
func (c compute) withService(ctx context.Context, host string, work func(context.Context, *gophercloud.ServiceClient, computeService) error) error {
	return c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		found, err := listServices(ctx, api, host)
		at := slices.IndexFunc(found, func(s computeService) bool { return s.Host == host })
		switch {
		case err != nil || at < 0:
			return err
		case found[at].ID == "":
			return fmt.Errorf("%w: the host's cell is down", ErrUnreachable)
		}
		return work(ctx, api, found[at])
	})
}

// withProvider calls work with a host's resource provider, if the host has one.
func (c compute) withProvider(ctx context.Context, host string, work func(context.Context, *gophercloud.ServiceClient, string) error) error {
	return c.withAPI(ctx, placement, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		provider, err := listFirst(ctx, resourceproviders.List(api, resourceproviders.ListOpts{Name: host}), resourceproviders.ExtractResourceProviders)
		if err != nil || provider == nil {
			return err
		}
		return work(ctx, api, provider.UUID)
	})
}

func (c compute) Reports(ctx context.Context) (map[string]HostReport, error) {
	reports := map[string]HostReport{}
	return reports, c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		found, err := listServices(ctx, api, "")
		for _, service := range found {
			reports[service.Host] = service.report()
		}
		return err
	})
}

// Read reads guests, then migrations, then allocations, so that a moving guest is in at least one of them.
func (c compute) Read(ctx context.Context, name string) (host Host, err error) {
	err = c.withService(ctx, name, func(ctx context.Context, api *gophercloud.ServiceClient, service computeService) (err error) {
		report := service.report()
		host = Host{Up: report.Up, Enabled: service.Status == "enabled", DisabledForDrain: report.DisabledForDrain}
		if host.Guests, err = listGuests(ctx, api, name); err == nil {
			host.Migrations, err = listMigrations(ctx, api, name)
		}
		return err
	})
	if err != nil {
		return Host{}, err
	}
	err = c.withProvider(ctx, name, func(ctx context.Context, api *gophercloud.ServiceClient, provider string) error {
		held, err := resourceproviders.GetAllocations(ctx, api, provider).Extract()
		if err == nil {
			host.Consumers = slices.Sorted(maps.Keys(held.Allocations))
		}
		return err
	})
	return host, err
}

func (c compute) GuestsRun(ctx context.Context) (running bool, err error) {
	err = c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		const pageSize = 20
		err := servers.List(api, servers.ListOpts{AllTenants: true, Limit: pageSize}).EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
			found, err := servers.ExtractServers(page)
			// A guest in the status ERROR may well be running.
			running = slices.ContainsFunc(found, func(s servers.Server) bool {
				return s.PowerState == servers.RUNNING || s.PowerState == servers.PAUSED || s.Status == "BUILD"
			})
			return !running, err
		})
		if err != nil || running {
			return err
		}
		// Nova leaves the guests of a cell that is down out of such a list.
		found, err := listServices(ctx, api, "")
		if slices.ContainsFunc(found, func(s computeService) bool { return s.ID == "" }) {
			return fmt.Errorf("%w: a cell is down", ErrUnreachable)
		}
		return err
	})
	return running, err
}

func listGuests(ctx context.Context, api *gophercloud.ServiceClient, host string) (guests []Guest, err error) {
	found, err := listAll(ctx, servers.List(api, servers.ListOpts{AllTenants: true, Host: host}), servers.ExtractServers)
	for _, server := range found {
		// Nova ignores a filter that its policy does not allow.
		if server.Host == host {
			ephemeral, _ := server.Flavor["ephemeral"].(float64)
			guests = append(guests, Guest{
				ID: server.ID, Name: server.Name, Status: server.Status, Task: server.TaskState, State: server.VmState,
				OnlyVolumes: len(server.Image) == 0 && ephemeral == 0,
			})
		}
	}
	return guests, err
}

// listMigrations reads only the first page, which has the newest migrations.
func listMigrations(ctx context.Context, api *gophercloud.ServiceClient, host string) (migrations []Migration, err error) {
	var body struct {
		Migrations []struct {
			ID      int                             `json:"id"`
			Guest   string                          `json:"instance_uuid"`
			Source  string                          `json:"source_compute"`
			Type    string                          `json:"migration_type"`
			Status  string                          `json:"status"`
			Created gophercloud.JSONRFC3339MilliNoZ `json:"created_at"`
			Updated gophercloud.JSONRFC3339MilliNoZ `json:"updated_at"`
		}
	}
	err = get(ctx, api, "os-migrations?source_compute="+url.QueryEscape(host), &body)
	for _, m := range body.Migrations {
		if time.Time(m.Updated).IsZero() {
			m.Updated = m.Created
		}
		if m.Source == host {
			migrations = append(migrations, Migration{ID: m.ID, Guest: m.Guest, Type: m.Type, Status: m.Status, Updated: time.Time(m.Updated)})
		}
	}
	return migrations, err
}

func (c compute) SetEnabled(ctx context.Context, host string, enabled bool) error {
	if !enabled {
		return c.Disable(ctx, host, drainReason)
	}
	return c.updateService(ctx, host, services.UpdateOpts{Status: services.ServiceEnabled})
}

func (c compute) updateService(ctx context.Context, host string, options services.UpdateOptsBuilder) error {
	return c.withService(ctx, host, func(ctx context.Context, api *gophercloud.ServiceClient, service computeService) error {
		return services.Update(ctx, api, service.ID, options).Err
	})
}

// liveMigration lets Nova choose the destination and whether to copy disks, which gophercloud's options cannot express.
type liveMigration struct{}

func (liveMigration) ToLiveMigrateMap() (map[string]any, error) {
	return map[string]any{"os-migrateLive": map[string]any{"host": nil, "block_migration": "auto"}}, nil
}

func (c compute) Migrate(ctx context.Context, move Move) error {
	return c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		if move.Live {
			return servers.LiveMigrate(ctx, api, move.Guest.ID, liveMigration{}).Err
		}
		return servers.Migrate(ctx, api, move.Guest.ID).Err
	})
}

func (c compute) Confirm(ctx context.Context, guest string) error {
	return c.withAPI(ctx, nova, func(ctx context.Context, api *gophercloud.ServiceClient) error {
		// Nova confirms whatever the guest waits for, which would take from its owner the chance to revert a resize.
		var newest struct {
			Migrations []struct {
				Type string `json:"migration_type"`
			}
		}
		if err := get(ctx, api, "os-migrations?limit=1&instance_uuid="+url.QueryEscape(guest), &newest); err != nil {
			return err
		}
		if len(newest.Migrations) > 0 && newest.Migrations[0].Type == "resize" {
			return gophercloud.ErrUnexpectedResponseCode{Actual: http.StatusConflict}
		}
		return servers.ConfirmResize(ctx, api, guest).Err
	})
}

// Remove is refused by Nova and by Placement for as long as the host has a guest.
func (c compute) Remove(ctx context.Context, host string) error {
	err := c.withService(ctx, host, func(ctx context.Context, api *gophercloud.ServiceClient, service computeService) error {
		return ignoreNotFound(services.Delete(ctx, api, service.ID).Err)
	})
	if err != nil {
		return err
	}
	// Nova deletes the provider too, but only logs a failure to do so.
	return c.withProvider(ctx, host, func(ctx context.Context, api *gophercloud.ServiceClient, provider string) error {
		return ignoreNotFound(resourceproviders.Delete(ctx, api, provider).Err)
	})
}
