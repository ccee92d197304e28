"""Turns the APIs' answers into samples. The names, labels and values are those of github.com/openstack-exporter/openstack-exporter."""

import collections
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from keystoneauth1 import adapter, exceptions

MIB, GIB = 1 << 20, 1 << 30
# Later versions of Nova's API leave out the hypervisors' capacity.
NOVA_VERSION = "2.87"
# A server's value is the place of its status in this list.
SERVER_STATUSES = """ACTIVE BUILD BUILD(spawning) DELETED ERROR HARD_REBOOT PASSWORD REBOOT REBUILD RESCUE RESIZE SHUTOFF SUSPENDED UNKNOWN
VERIFY_RESIZE MIGRATING PAUSED REVERT_RESIZE SHELVED SHELVED_OFFLOADED SOFT_DELETED""".split()

Answer = dict[str, Any]


class Sample(NamedTuple):
    name: str
    value: float
    labels: dict[str, str | None]


@dataclasses.dataclass(frozen=True)
class API:
    client: adapter.Adapter

    def get(self, path: str, version: str | None = None) -> Answer:
        return self.client.get(path, microversion=version).json()

    def items(self, path: str, key: str, version: str | None = None) -> Iterator[Answer]:
        """Yields the items of all pages of a list."""
        following: str | None = path
        while following:
            page = self.get(following, version)
            yield from page[key]
            following = next((link["href"] for link in page.get(f"{key}_links", []) if link["rel"] == "next"), page.get("next"))

    def count(self, path: str, key: str) -> int:
        return sum(1 for _ in self.items(path, key))


def projects(keystone: API, _: API) -> Iterator[Sample]:
    yield Sample("projects", keystone.count("/projects", "projects"), {})


def images(glance: API, _: API) -> Iterator[Sample]:
    yield Sample("images", glance.count("/v2/images?visibility=all&limit=1000", "images"), {})


def service_state(service: Answer, labels: dict[str, str | None]) -> Sample:
    """Takes a service of Nova or of Cinder."""
    return Sample("agent_state", service["state"] == "up", labels | {
        "hostname": service["host"], "service": service["binary"], "adminState": service["status"], "zone": service["zone"],
        "disabledReason": service.get("disabled_reason"),
    })


def compute_services(nova: API, _: API) -> Iterator[Sample]:
    for service in nova.items("/os-services", "services", NOVA_VERSION):
        yield service_state(service, {"id": service.get("id")})


def hypervisors(nova: API, _: API) -> Iterator[Sample]:
    zones: dict[str, str] = {}
    aggregates = collections.defaultdict(list)
    for aggregate in nova.items("/os-aggregates", "aggregates", NOVA_VERSION):
        for host in aggregate["hosts"]:
            zones[host] = aggregate["availability_zone"] or zones.get(host, "")
            if aggregate["metadata"].keys() != {"availability_zone"}:
                aggregates[host].append(aggregate["name"])
    for hypervisor in nova.items("/os-hypervisors/detail", "hypervisors", NOVA_VERSION):
        host = hypervisor["service"]["host"]
        labels = {"hostname": hypervisor["hypervisor_hostname"], "availability_zone": zones.get(host), "aggregates": ",".join(sorted(aggregates[host]))}
        for name, field, unit in [
            ("running_vms", "running_vms", 1),
            ("current_workload", "current_workload", 1),
            ("vcpus_available", "vcpus", 1),
            ("vcpus_used", "vcpus_used", 1),
            ("memory_available_bytes", "memory_mb", MIB),
            ("memory_used_bytes", "memory_mb_used", MIB),
            ("local_storage_available_bytes", "local_gb", GIB),
            ("local_storage_used_bytes", "local_gb_used", GIB),
            ("free_disk_bytes", "free_disk_gb", GIB),
        ]:
            yield Sample(name, (hypervisor[field] or 0) * unit, labels)


def servers(nova: API, _: API) -> Iterator[Sample]:
    total = 0
    # Later versions embed each server's flavor, without its ID.
    for server in nova.items("/servers/detail?all_tenants=1", "servers", "2.46"):
        total += 1
        status = server["status"]
        yield Sample("server_status", SERVER_STATUSES.index(status) if status in SERVER_STATUSES else -1, {
            "id": server["id"], "uuid": server["id"], "name": server["name"], "status": status,
            "tenant_id": server["tenant_id"], "user_id": server["user_id"], "flavor_id": server["flavor"].get("id"),
            "host_id": server["hostId"], "hypervisor_hostname": server.get("OS-EXT-SRV-ATTR:hypervisor_hostname"),
            "availability_zone": server.get("OS-EXT-AZ:availability_zone"), "instance_libvirt": server.get("OS-EXT-SRV-ATTR:instance_name"),
        })
    yield Sample("total_vms", total, {})


def tenants(keystone: API) -> Iterator[tuple[str, dict[str, str | None]]]:
    for project in keystone.items("/projects", "projects"):
        yield project["id"], {"tenant": project["name"], "tenant_id": project["id"]}


def compute_limits(nova: API, keystone: API) -> Iterator[Sample]:
    for project, labels in tenants(keystone):
        limits = nova.get(f"/limits?tenant_id={project}", NOVA_VERSION)["limits"]["absolute"]
        for name, most, used in [
            ("vcpus", "maxTotalCores", "totalCoresUsed"),
            ("memory", "maxTotalRAMSize", "totalRAMUsed"),
            ("instances", "maxTotalInstances", "totalInstancesUsed"),
        ]:
            yield Sample(f"limits_{name}_max", limits[most], labels)
            yield Sample(f"limits_{name}_used", limits[used], labels)


def resources(placement: API, _: API) -> Iterator[Sample]:
    for provider in placement.items("/resource_providers", "resource_providers"):
        try:
            inventories = placement.get(f"/resource_providers/{provider['uuid']}/inventories")["inventories"]
            usages = placement.get(f"/resource_providers/{provider['uuid']}/usages")["usages"]
        except exceptions.NotFound:
            continue
        for kind, inventory in inventories.items():
            labels = {"hostname": provider["name"], "resourcetype": kind}
            yield Sample("resource_usage", usages.get(kind, 0), labels)
            yield from (Sample(f"resource_{field}", inventory[field], labels) for field in ("total", "reserved", "allocation_ratio"))


def network_agents(neutron: API, _: API) -> Iterator[Sample]:
    for agent in neutron.items("/v2.0/agents", "agents"):
        yield Sample("agent_state", agent["alive"], {
            "id": agent["id"], "hostname": agent["host"], "service": agent["binary"],
            "adminState": "up" if agent["admin_state_up"] else "down", "availability_zone": agent.get("availability_zone"),
        })


def networks(neutron: API, _: API) -> Iterator[Sample]:
    for name, key in {"networks": "networks", "routers": "routers", "floating_ips": "floatingips"}.items():
        yield Sample(name, neutron.count(f"/v2.0/{key}?fields=id", key), {})


def volumes(cinder: API, _: API) -> Iterator[Sample]:
    yield from (service_state(service, {}) for service in cinder.items("/os-services", "services"))
    yield Sample("volumes", cinder.get("/volumes?all_tenants=1&with_count=true&limit=1", "3.45")["count"], {})
    for pool in cinder.items("/scheduler-stats/get_pools?detail=true", "pools"):
        given = pool["capabilities"]
        labels = {"name": pool["name"], "volume_backend_name": given.get("volume_backend_name"), "vendor_name": given.get("vendor_name")}
        for name in ("free", "total"):
            # A driver may also answer "infinite" or "unknown".
            if isinstance(size := given.get(f"{name}_capacity_gb"), int | float):
                yield Sample(f"pool_capacity_{name}_gb", size, labels)


def volume_limits(cinder: API, keystone: API) -> Iterator[Sample]:
    for project, labels in tenants(keystone):
        quotas = cinder.get(f"/os-quota-sets/{project}?usage=true")["quota_set"]
        for name, key in {"volume": "gigabytes", "backup": "backup_gigabytes"}.items():
            yield Sample(f"limits_{name}_max_gb", quotas[key]["limit"], labels)
            yield Sample(f"limits_{name}_used_gb", quotas[key]["in_use"], labels)


class Reader(NamedTuple):
    # The part of the metrics' names after openstack_.
    service: str
    service_type: str
    # Takes the service's API, and Keystone's.
    read: Callable[[API, API], Iterator[Sample]]
    # It sends a request for each project or hypervisor.
    slow: bool = False


READERS = [
    Reader("identity", "identity", projects),
    Reader("glance", "image", images),
    Reader("nova", "compute", compute_services),
    Reader("nova", "compute", hypervisors),
    Reader("nova", "compute", servers),
    Reader("nova", "compute", compute_limits, slow=True),
    Reader("placement", "placement", resources, slow=True),
    Reader("neutron", "network", network_agents),
    Reader("neutron", "network", networks),
    Reader("cinder", "block-storage", volumes),
    Reader("cinder", "block-storage", volume_limits, slow=True),
]
