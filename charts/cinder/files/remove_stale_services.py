"""Removes the records of services that no longer run. The arguments name those that do, as BINARY:HOST or cluster:NAME.

Cinder holds all services to the versions of its oldest record, dead or alive.
"""

import sys

from oslo_config import cfg

from cinder import objects

objects.register_all()

from cinder import context, exception
from cinder.common import config  # Registers the options.
from cinder.db import api as db


def release(admin: context.RequestContext, stale: objects.Service, wanted: list[objects.Service]) -> int:
    """Hands a service's volumes to another member of its cluster, and returns how many stay with it."""
    volumes = db.volume_get_all_by_host(admin, stale.host)
    heir = next((s for s in wanted if s.cluster_name and s.cluster_name == stale.cluster_name), None)
    if heir is None:
        return len(volumes)
    for volume in volumes:
        host = heir.host + volume.host.removeprefix(stale.host)
        db.volume_update(admin, volume.id, {"host": host, "service_uuid": heir.uuid})
    for group in db.group_get_all(admin, filters={"host": stale.host}):
        db.group_update(admin, group.id, {"host": heir.host + group.host.removeprefix(stale.host)})
    return 0


def leave_cluster(admin: context.RequestContext, service: objects.Service) -> None:
    """Cinder would go on sending the service's work to the cluster, where nobody listens any more."""
    for include in (
        db.volume_include_in_cluster,
        db.group_include_in_cluster,
        db.consistencygroup_include_in_cluster,
        db.image_volume_cache_include_in_cluster,
    ):
        include(admin, None, partial_rename=False, host=service.host)
    print(f"took {service.host} out of the cluster {service.cluster_name}")
    service.cluster_name = None
    service.save()


def main(names: list[str]) -> None:
    cfg.CONF([], project="cinder")
    admin = context.get_admin_context()
    services = objects.ServiceList.get_all(admin)
    wanted = [s for s in services if f"{s.binary}:{s.host}" in names]
    for service in services:
        if f"{service.binary}:{service.host}" in names:
            continue
        if service.binary == "cinder-volume" and (left := release(admin, service, wanted)):
            print(f"kept {service.binary} {service.host}: it no longer runs, but holds {left} volumes")
            continue
        service.destroy()
        print(f"removed {service.binary} {service.host}")
    for service in wanted:
        if service.cluster_name and f"cluster:{service.cluster_name}" not in names:
            leave_cluster(admin, service)
    for cluster in objects.ClusterList.get_all(admin):
        try:
            cluster.destroy()
            print(f"removed the empty cluster {cluster.name}")
        except exception.ClusterHasHosts:
            pass


main(sys.argv[1:])
