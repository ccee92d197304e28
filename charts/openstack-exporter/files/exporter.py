"""Serves a cloud's metrics from memory, so that a scrape sends no request to the cloud. Each reader runs in a thread of its own."""

import dataclasses
import json
import logging
import pathlib
import threading
import time
from collections.abc import Iterable, Iterator

from keystoneauth1 import adapter, exceptions, identity, session
from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import Metric
from readers import READERS, API, Reader, Sample


@dataclasses.dataclass(frozen=True)
class Settings:
    auth_url: str
    interface: str
    region: str
    username: str
    password: str = dataclasses.field(repr=False)
    interval: int


class Exporter:
    def __init__(self, settings: Settings) -> None:
        login = identity.Password(
            settings.auth_url, username=settings.username, password=settings.password,
            user_domain_name="Default", project_name="service", project_domain_name="Default",
        )
        self.settings = settings
        self.session = session.Session(login, timeout=120)
        self.keystone = API(adapter.Adapter(self.session, endpoint_override=settings.auth_url))
        # None stands for a reader that has failed. A service that is not in the catalog has no entry.
        self.results: dict[Reader, list[Sample] | None] = {}

    def read(self, reader: Reader) -> None:
        where = {"service_type": reader.service_type, "interface": self.settings.interface, "region_name": self.settings.region}
        api = self.keystone if reader.service_type == "identity" else API(adapter.Adapter(self.session, **where))
        try:
            self.results[reader] = list(reader.read(api, self.keystone))
        except exceptions.EndpointNotFound:
            self.results.pop(reader, None)
        except Exception as error:
            logging.warning("cannot read %s from %s: %r", reader.read.__name__, reader.service, error)
            # While Keystone is down, the catalog cannot tell whether a service exists.
            if reader in self.results or self.session.auth.auth_ref:
                self.results[reader] = None

    def keep_reading(self, reader: Reader) -> None:
        while True:
            self.read(reader)
            time.sleep(self.settings.interval * (5 if reader.slow and self.results.get(reader) else 1))

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        for name, value, labels in self.samples():
            if name not in families:
                families[name] = Metric(name, name.replace("_", " "), "gauge")
            families[name].add_sample(name, {label: str(text or "") for label, text in labels.items()}, value)
        return families.values()

    def samples(self) -> Iterator[Sample]:
        up: dict[str, bool] = {}
        for reader, samples in self.results.copy().items():
            up[reader.service] = up.get(reader.service, True) and samples is not None
            yield from (Sample(f"openstack_{reader.service}_{name}", value, labels) for name, value, labels in samples or [])
        for service, answers in up.items():
            yield Sample(f"openstack_{service}_up", answers, {})
            yield Sample("openstack_exporter_api_up", answers, {"api": service})


def main() -> None:
    exporter = Exporter(Settings(**json.loads(pathlib.Path("/etc/windlass/config/settings.json").read_text())))
    # A wrong login ends the program, so that the resource's status has the cause.
    exporter.session.get_token()
    registry = CollectorRegistry()
    registry.register(exporter)
    start_http_server(9180, addr="::", registry=registry, certfile="/etc/windlass/tls/tls.crt", keyfile="/etc/windlass/tls/tls.key")
    for reader in READERS:
        threading.Thread(target=exporter.keep_reading, args=[reader], daemon=True).start()
    while True:
        time.sleep(5 * exporter.settings.interval)
        # A new token has the services that were installed since the last one.
        exporter.session.invalidate()


if __name__ == "__main__":
    main()
