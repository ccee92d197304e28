"""slow_uploads.py URL: holds eight chunked uploads open, asks Glance for its health meanwhile, and then ends them."""

import hashlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import openstack

UPLOADS = 8
CHUNK = os.urandom(1 << 20)
URL = sys.argv[1]
session = openstack.connect().session
begun = threading.Barrier(UPLOADS + 1, timeout=120)
go_on = threading.Event()


def chunks() -> Iterator[bytes]:
    yield CHUNK
    begun.wait()
    go_on.wait()
    yield CHUNK


def upload(number: int) -> str:
    fields = {"name": f"slow-{number}", "disk_format": "raw", "container_format": "bare"}
    image = f"{URL}/v2/images/" + session.post(f"{URL}/v2/images", json=fields).json()["id"]
    session.put(f"{image}/file", data=chunks(), headers={"Content-Type": "application/octet-stream"}, log=False)
    checksum = session.get(image).json()["os_hash_value"]
    session.delete(image)
    return checksum


with ThreadPoolExecutor(UPLOADS) as pool:
    checksums = pool.map(upload, range(UPLOADS))
    try:
        begun.wait()
        # Longer than the four seconds after which uWSGI by default gives up on a silent client.
        for _ in range(10):
            session.get(f"{URL}/healthcheck", timeout=30)
            time.sleep(1)
    finally:
        go_on.set()
    if set(checksums) != {hashlib.sha512(CHUNK * 2).hexdigest()}:
        sys.exit("an image has another checksum")
print(f"{UPLOADS} uploads arrived whole")
