"""A server whose BMC speaks IPMI 2.0 on UDP port 6230. The user is admin, and the password is in BMC_PASSWORD.

The server has no disk. Its DHCP server gives it the iPXE script at BOOT_URL, and its console is this program's output. The files in
/srv are served on port 8080.
"""

import functools
import os
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from pyghmi.ipmi.bmc import Bmc

QEMU = [
    "qemu-system-x86_64", "-m", "256", "-nographic", "-monitor", "none", "-boot", "n",
    "-netdev", f"user,id=provisioning,bootfile={os.environ['BOOT_URL']}",
    "-device", "virtio-net-pci,netdev=provisioning,mac=52:54:00:12:34:56",
]


class Machine(Bmc):
    qemu: subprocess.Popen[bytes] | None = None
    boot_device = "network"

    def get_power_state(self) -> str:
        return "on" if self.qemu else "off"

    def power_on(self) -> None:
        if not self.qemu:
            print("machine: on", flush=True)
            self.qemu = subprocess.Popen(QEMU, stdin=subprocess.DEVNULL)

    def power_off(self) -> None:
        if self.qemu:
            self.qemu.kill()
            self.qemu.wait()
            self.qemu = None
            print("machine: off", flush=True)

    def get_boot_device(self) -> str:
        return self.boot_device

    def set_boot_device(self, bootdevice: str) -> None:
        self.boot_device = bootdevice


files = ThreadingHTTPServer(("", 8080), functools.partial(SimpleHTTPRequestHandler, directory="/srv"))
threading.Thread(target=files.serve_forever, daemon=True).start()
Machine({"admin": os.environ["BMC_PASSWORD"]}, port=6230).listen()
