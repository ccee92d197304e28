"""Runs Aodh's notifier, which then calls tenants' URLs only at the addresses that destinations.py permits.

The check is on each connection, so it also covers redirects, and names whose address changes. Unlike a NetworkPolicy it needs nothing
of the CNI, covers the pod's loopback, and lets the notifier itself reach Keystone and the broker.
"""

import contextvars
import functools
import os
import pathlib
import sys
from typing import Any

import requests
from aodh.cmd.alarm import notifier
from aodh.notifier.rest import RestAlarmNotifier
from destinations import Destinations, around, networks

DESTINATIONS = Destinations(
    allowed=networks(os.environ["ALLOWED_NETWORKS"].split()),
    denied=networks(os.environ["DENIED_NETWORKS"].split()),
    cluster=around([*os.environ["POD_IPS"].split(","), os.environ["NODE_IP"], os.environ["KUBERNETES_SERVICE_HOST"]]),
)
for_tenant = contextvars.ContextVar("for_tenant", default=False)


def check_connection(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.connect" and for_tenant.get() and not DESTINATIONS.permit(address := arguments[1][0]):
        raise PermissionError(f"alarms may not call {address}; see notifier.allowedNetworks of the AodhDeployment")


def notify_for_tenant(*args: Any, **kwargs: Any) -> None:
    token = for_tenant.set(True)
    try:
        notify(*args, **kwargs)
    finally:
        for_tenant.reset(token)


sys.addaudithook(check_connection)
notify, RestAlarmNotifier.notify = RestAlarmNotifier.notify, notify_for_tenant
# Aodh would wait for an answer for ever, and keep all of it in memory. Only the tenants' URLs are called with this method.
requests.Session.post = functools.partialmethod(requests.Session.post, timeout=30, stream=True)

if __name__ == "__main__":
    bundles = ["/etc/ssl/certs/ca-certificates.crt", os.environ["SSL_CERT_FILE"]]
    pathlib.Path("/tmp/notifier-ca-bundle.crt").write_text("\n".join(pathlib.Path(bundle).read_text() for bundle in bundles))
    sys.exit(notifier())
