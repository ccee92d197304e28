"""Runs Ceilometer's compute agent without a Keystone login.

The agent would ask Nova for the ID of each guest's flavor, which only an administrator may read. The notification agent adds that ID.
"""

import sys

from ceilometer.cmd.polling import main
from ceilometer.compute.discovery import InstanceDiscovery


def unknown(self: InstanceDiscovery, key: str) -> None:
    return None


InstanceDiscovery.get_server = InstanceDiscovery.get_flavor_id = unknown

if __name__ == "__main__":
    sys.exit(main())
