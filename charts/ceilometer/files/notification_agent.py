"""Runs Ceilometer's notification agent, which then waits for Gnocchi, and looks up the flavors that the hypervisors cannot."""

import logging
import sys
import threading
from collections.abc import Iterator
from typing import Any

import cachetools
import tenacity
from ceilometer import gnocchi_client, keystone_client, sample
from ceilometer.cmd.agent_notification import main
from ceilometer.telemetry.notifications import TelemetryIpc
from gnocchiclient import client
from gnocchiclient import exceptions as gnocchi_errors
from keystoneauth1 import adapter
from keystoneauth1 import exceptions as keystone_errors
from oslo_config import cfg

LOG = logging.getLogger("ceilometer.windlass")
UNREACHABLE = (
    gnocchi_errors.ConnectionFailure,
    gnocchi_errors.ConnectionTimeout,
    gnocchi_errors.SSLError,
    gnocchi_errors.UnknownConnectionError,
    keystone_errors.ClientException,
)
# RabbitMQ takes a message back from a consumer that has held it for 30 minutes.
LONGEST_WAIT = 25 * 60


def is_outage(error: BaseException) -> bool:
    return isinstance(error, UNREACHABLE) or (getattr(error, "code", None) or 0) >= 500


def waiting(stop: tenacity.stop.stop_base) -> Any:
    return tenacity.retry(
        retry=tenacity.retry_if_exception(is_outage),
        wait=tenacity.wait_exponential(max=30),
        stop=stop,
        before_sleep=tenacity.before_sleep_log(LOG, logging.WARNING),
        reraise=True,
    )


@cachetools.cached({}, key=lambda conf: None, lock=threading.Lock())
def nova(conf: cfg.ConfigOpts) -> adapter.Adapter:
    login = conf.service_credentials
    session = keystone_client.get_session(conf, timeout=30)
    return adapter.Adapter(session, service_type=conf.service_types.nova, interface=login.interface, region_name=login.region_name)


# A resize changes the flavor's name, and so the key.
@cachetools.cached(cachetools.LRUCache(100_000), key=lambda conf, guest, name: (guest, name), lock=threading.Lock())
def flavor_id(conf: cfg.ConfigOpts, guest: str, name: str) -> str:
    return nova(conf).get(f"/servers/{guest}").json()["server"]["flavor"]["id"]


def build_sample_with_flavor(self: TelemetryIpc, message: dict[str, Any]) -> Iterator[sample.Sample]:
    """An agent without a Keystone login gives the flavor's name as its ID, unless libvirt has the ID."""
    for measured in build_sample(self, message):
        guest, flavor = measured.resource_metadata.get("instance_id"), measured.resource_metadata.get("flavor")
        if guest and flavor and flavor["id"] == flavor["name"]:
            try:
                flavor["id"] = flavor_id(self.conf, guest, flavor["name"])
            except keystone_errors.ClientException as error:
                # Gnocchi keeps the ID that it has.
                LOG.warning("cannot look up the flavor of guest %s: %s", guest, error)
                flavor["id"] = None
        yield measured


# Ceilometer drops what Gnocchi does not take at once. It also runs without Gnocchi for good if Keystone is down at its start.
client.SessionClient.request = waiting(tenacity.stop_after_delay(LONGEST_WAIT))(client.SessionClient.request)
gnocchi_client.get_gnocchiclient = waiting(tenacity.stop_never)(gnocchi_client.get_gnocchiclient)
build_sample, TelemetryIpc.build_sample = TelemetryIpc.build_sample, build_sample_with_flavor

if __name__ == "__main__":
    sys.exit(main())
