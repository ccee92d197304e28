"""Runs the tests of plan.json.

The operator tries a run again only if it has left no report. So there is none until the service answers, and always
one from the first test on, even if the process is killed.
"""

import contextlib
import io
import json
import re
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from oslo_config import cfg
from tempest import clients, config
from tempest.common import credentials_factory
from tempest.lib.common.utils import data_utils
from tempest.lib.services.clients import ClientsRegistry

import counting

CONF = config.CONF
CUT_SHORT = "the run was cut short, and what it had made may be left in the cloud"


def use_one_interface() -> None:
    """Barbican's plugin has no option for it, and would always take the public endpoint."""
    interface = CONF.identity.v3_endpoint_type
    for plugin, modules in ClientsRegistry().get_service_clients().items():
        for module in modules if plugin != "__tempest__" else ():
            module.setdefault("endpoint_type", interface)


def check_endpoint(admin: clients.Manager, section: str) -> None:
    """Ends the process unless the section's service answers. Tempest itself would settle for any region."""
    options = getattr(CONF, section)
    kind = getattr(options, "catalog_type", section.replace("_", "-"))
    interface = getattr(options, "endpoint_type", CONF.identity.v3_endpoint_type).removesuffix("URL")
    region = getattr(options, "region", "") or CONF.identity.region
    urls = [
        endpoint["url"]
        for service in admin.auth_provider.auth_data[1]["catalog"]
        for endpoint in service["endpoints"]
        if (service["type"], endpoint["interface"], endpoint["region"]) == (kind, interface, region)
    ]
    if not urls:
        sys.exit(f"no test has run yet: the catalog has no {interface} endpoint of type {kind} in region {region}")
    response, _ = admin.users_v3_client.raw_request(urls[0], "GET")
    if response.status >= 500:
        sys.exit(f"no test has run yet: {urls[0]} answers {response.status}")


@contextlib.contextmanager
def blank_image(admin: clients.Manager) -> Iterator[None]:
    """Provides compute.image_ref, from which some tests make a volume or a guest."""
    images = admin.image_client_v2
    image = images.create_image(name="tempest-blank", container_format="bare", disk_format="raw", visibility="community")
    try:
        images.store_image_file(image["id"], io.BytesIO(bytes(1 << 20)))
        cfg.CONF.set_override("image_ref", image["id"], group="compute")
        yield
    finally:
        images.delete_image(image["id"])


@contextlib.contextmanager
def small_flavor(admin: clients.Manager) -> Iterator[None]:
    """Provides compute.flavor_ref."""
    flavor = admin.flavors_client.create_flavor(name=data_utils.rand_name("tempest-small"), ram=128, vcpus=1, disk=1)["flavor"]
    try:
        cfg.CONF.set_override("flavor_ref", flavor["id"], group="compute")
        yield
    finally:
        admin.flavors_client.delete_flavor(flavor["id"])


def is_default(option: str, section: str) -> bool:
    return cfg.CONF.get_location(option, section).location is cfg.Locations.opt_default


def find_extensions(admin: clients.Manager) -> None:
    """Tempest would expect all of Neutron's, those of other back ends too."""
    found = admin.network_extensions_client.list_extensions()["extensions"]
    cfg.CONF.set_override("api_extensions", [extension["alias"] for extension in found], group="network-feature-enabled")


def main() -> int:
    plan = json.loads(Path(__file__).with_name("plan.json").read_text())
    report = counting.Report(Path("/dev/termination-log"))
    use_one_interface()
    admin = clients.Manager(credentials_factory.get_configured_admin_credentials())
    check_endpoint(admin, plan["section"])
    if CONF.service_available.neutron and is_default("api_extensions", "network-feature-enabled"):
        check_endpoint(admin, "network")
        find_extensions(admin)
    try:
        classes = counting.select(plan["packages"], plan["include"], plan["exclude"])
    except re.error as error:
        report.write(f"spec.target has a regular expression that Python refuses: {error}")
        return 1

    # A class that has begun gets the pod's grace period to clean up in.
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    with contextlib.ExitStack() as fixtures:
        if plan["section"] in ("volume", "compute") and CONF.service_available.glance and not CONF.compute.image_ref:
            check_endpoint(admin, "image")
            fixtures.enter_context(blank_image(admin))
        if plan["section"] == "compute" and is_default("flavor_ref", "compute"):
            fixtures.enter_context(small_flavor(admin))
        for tests in classes:
            report.write(CUT_SHORT)
            if stopping.is_set():
                return 1
            counting.run_class(tests, report)
        report.write(CUT_SHORT)
    report.write()
    print(f"{report.passed} passed, {len(report.failures)} failed, {report.skipped} skipped")
    return 0 if report.passed and not report.failures else 1


if __name__ == "__main__":
    sys.exit(main())
