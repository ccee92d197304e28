"""Runs Ironic's conductor with the folders that it expects and the URL of its own boot files.

It also reports when the conductor has started, and lets the conductor stop once its work is done.
"""

import importlib.metadata

# The module's name depends on the release. It must be loaded first, because it sets up Ironic's threads.
main = importlib.metadata.entry_points(group="console_scripts")["ironic-conductor"].load()

import os
import pathlib
import sys
import threading
import time

from ironic.conductor.rpc_service import RPCService

# The pod is ready once this file exists. The conductor connects to the broker long before it has registered its drivers.
REGISTERED = pathlib.Path("/tmp/registered")


def start_and_report(service: RPCService) -> None:
    start(service)
    REGISTERED.touch()


def end_heartbeat_when_idle(service: RPCService) -> None:
    while service.manager.has_reserved():
        time.sleep(1)
    service.manager.keepalive_halt()


def stop_with_heartbeat(service: RPCService) -> None:
    """Ironic 29 waits for all of its threads before it ends the heartbeat's, and so never stops by itself."""
    threading.Thread(target=end_heartbeat_when_idle, args=[service], daemon=True).start()
    stop(service)


start, RPCService.start = RPCService.start, start_and_report
stop, RPCService.stop = RPCService.stop, stop_with_heartbeat

if __name__ == "__main__":
    REGISTERED.unlink(missing_ok=True)
    for folder in ("http", "images", "tftp"):
        os.makedirs(f"/var/lib/ironic/{folder}", exist_ok=True)
    address, port = os.environ["BOOT_FILES_ADDRESS"], os.environ["BOOT_FILES_PORT"]
    os.environ["OS_DEPLOY__HTTP_URL"] = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    sys.exit(main())
