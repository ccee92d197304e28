"""Sets up a Keystone as its own install guide does, fills it, and writes what a test must find again to /tmp/made.json."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

from werkzeug.test import Client

CONFIG = """
[DEFAULT]
use_stderr = true
[database]
connection = mysql+pymysql://yaook-sys-maint:{password}@old-db/keystone
max_retries = -1
retry_interval = 2
[identity]
password_hash_rounds = 4
"""
PASSWORD = os.environ["PASSWORD"]


def manage(*args: str) -> None:
    subprocess.run(["keystone-manage", *args], check=True)


def install() -> Client:
    Path("/etc/keystone/keystone.conf").write_text(CONFIG.format(password=PASSWORD))
    owner = ("--keystone-user", "keystone", "--keystone-group", "keystone")
    manage("db_sync")
    for command in ("fernet_setup", "fernet_rotate", "credential_setup"):
        manage(command, *owner)
    os.environ["OS_BOOTSTRAP_PASSWORD"] = PASSWORD
    manage("bootstrap", "--bootstrap-username", "yaook-sys-maint", "--bootstrap-region-id", "RegionOne",
           "--bootstrap-public-url", "https://old.example.org/v3", "--bootstrap-internal-url", "https://old.example.org/v3")
    # The import reads the config.
    from keystone.server.wsgi import initialize_public_application

    return Client(initialize_public_application())


def log_in(api: Client, name: str, **scope: Any) -> str:
    user = {"name": name, "domain": {"id": "default"}, "password": PASSWORD}
    response = api.post("/v3/auth/tokens", json={"auth": {"identity": {"methods": ["password"], "password": {"user": user}}, **scope}})
    return response.headers["X-Subject-Token"]


def main() -> None:
    api = install()
    admin = {"X-Auth-Token": log_in(api, "yaook-sys-maint", scope={"project": {"name": "admin", "domain": {"id": "default"}}})}

    def create(kind: str, **fields: str) -> str:
        return api.post(f"/v3/{kind}s", headers=admin, json={kind: fields}).json[kind]["id"]

    user = create("user", name="zoe", domain_id="default", password=PASSWORD, description="Zoë's; \\ 雲")
    credential = create("credential", user_id=user, type="cert", blob="only the old keys can read this")
    Path("/tmp/made.json").write_text(json.dumps({"user": user, "credential": credential, "token": log_in(api, "zoe")}))
    time.sleep(86400)


main()
