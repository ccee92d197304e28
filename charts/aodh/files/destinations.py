"""Decides which addresses the notifier may call for a tenant."""

import dataclasses
import ipaddress
from collections.abc import Iterable

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
# Such an address leads to the IPv4 address in its last 32 bits.
TRANSLATED = [ipaddress.ip_network("::ffff:0:0/96"), ipaddress.ip_network("64:ff9b::/96")]


def networks(prefixes: Iterable[str]) -> list[Network]:
    return [ipaddress.ip_network(prefix, strict=False) for prefix in prefixes]


def around(addresses: Iterable[str]) -> list[Network]:
    """Returns the likely networks of the pods or Services with these addresses. With IPv6, those are often public."""
    return networks(f"{address}/{48 if ':' in address else 16}" for address in addresses)


@dataclasses.dataclass(frozen=True)
class Destinations:
    allowed: list[Network]
    denied: list[Network]
    cluster: list[Network]

    def permit(self, host: str) -> bool:
        address = ipaddress.ip_address(host)
        if any(address in network for network in TRANSLATED):
            address = ipaddress.IPv4Address(address.packed[-4:])
        # The pod's loopback has the tunnel to memcached, and so the cached tokens.
        if address.is_loopback or address.is_unspecified or any(address in network for network in self.denied):
            return False
        if any(address in network for network in self.allowed):
            return True
        return address.is_global and not any(address in network for network in self.cluster)
