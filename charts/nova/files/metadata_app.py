"""Nova's metadata service, which also accepts the next and the previous shared secrets.

Nova knows only one secret, but the metadata agents get a new secret one node at a time.
"""

# This import comes first, because it lets eventlet patch the standard library.
from nova.wsgi import metadata

import hashlib
import hmac
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from nova.conf import CONF

SECRETS = Path("/etc/windlass/metadata-secret")
SIGNATURE = "HTTP_X_INSTANCE_ID_SIGNATURE"


def sign(secret: bytes, instance: bytes) -> bytes:
    return hmac.new(secret, instance, hashlib.sha256).hexdigest().encode()


def accepted_secrets() -> list[bytes]:
    secrets: list[bytes] = []
    for name in ("password", "next", "previous"):
        with suppress(FileNotFoundError):
            secrets += filter(None, (SECRETS / name).read_bytes().splitlines())
    return secrets


def application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    instance = environ.get("HTTP_X_INSTANCE_ID", "").encode("latin-1")
    given = environ.get(SIGNATURE, "").encode("latin-1")
    if given and any(hmac.compare_digest(sign(secret, instance), given) for secret in accepted_secrets()):
        environ[SIGNATURE] = sign(CONF.neutron.metadata_proxy_shared_secret.encode(), instance).decode()
    return metadata.application(environ, start_response)
