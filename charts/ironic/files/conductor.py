"""Runs Ironic's conductor with the folders that it expects, and with the URL of its own boot files."""

import os

for folder in ("http", "images", "tftp"):
    os.makedirs(f"/var/lib/ironic/{folder}", exist_ok=True)
address, port = os.environ["BOOT_FILES_ADDRESS"], os.environ["BOOT_FILES_PORT"]
os.environ["OS_DEPLOY__HTTP_URL"] = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
os.execvp("ironic-conductor", ["ironic-conductor"])
