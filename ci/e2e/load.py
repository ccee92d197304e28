"""Validates a token every 100 ms and logs in every 2 s, with no retries, until standard input ends.

It does so as a user that it makes with the administrator's environment. The result is one line of JSON.
Given the URL of another API, it reads that with the administrator's tokens instead, once a second with each.
"""

import http.client
import json
import os
import secrets
import ssl
import sys
import threading
import time
import urllib.parse
from collections import Counter
from collections.abc import Callable

URL = urllib.parse.urlsplit(os.environ["OS_AUTH_URL"])
API = urllib.parse.urlsplit(sys.argv[1]) if sys.argv[1:] else URL
USER = {"name": "load-" + secrets.token_hex(4), "password": secrets.token_hex(16)}
stop = threading.Event()
counts: Counter[str] = Counter()
failures: list[str] = []


def connect(url: urllib.parse.SplitResult = URL) -> http.client.HTTPSConnection:
    # The bundle is read each time, as it changes with the CA.
    context = ssl.create_default_context(cafile=os.environ["OS_CACERT"])
    return http.client.HTTPSConnection(url.netloc, context=context, timeout=30)


def call(connection: http.client.HTTPSConnection, path: str, headers: dict[str, str], body: object = None) -> str:
    method, text = ("POST", json.dumps(body)) if body else ("GET", None)
    connection.request(method, path, text, {"Content-Type": "application/json", **headers})
    response = connection.getresponse()
    answer = response.read()
    if response.status not in (200, 201):
        raise RuntimeError(f"{response.status} {answer[:200]!r}")
    return response.headers.get("X-Subject-Token", "")


def login(connection: http.client.HTTPSConnection, user: dict[str, str], scope: object = "unscoped") -> str:
    identity = {"methods": ["password"], "password": {"user": {"domain": {"id": "default"}, **user}}}
    return call(connection, URL.path + "/auth/tokens", {}, {"auth": {"identity": identity, "scope": scope}})


def validate(connection: http.client.HTTPSConnection, token: str) -> str:
    if API is not URL:
        return call(connection, API.path, {"X-Auth-Token": token})
    return call(connection, URL.path + "/auth/tokens", {"X-Auth-Token": token, "X-Subject-Token": token})


def repeat(
    name: str, url: urllib.parse.SplitResult, interval: float, keep_alive: bool, action: Callable[[http.client.HTTPSConnection], object]
) -> None:
    connection = connect(url)
    due = time.monotonic()
    while not stop.wait(max(0.0, due - time.monotonic())):
        due = max(due + interval, time.monotonic())
        try:
            if connection.sock is None:
                connection = connect(url)
            action(connection)
            counts[name] += 1
        except Exception as error:
            failures.append(f"{time.strftime('%T')} {name}: {error!r}")
            connection.close()
        if not keep_alive:
            connection.close()


administrator = {"name": os.environ["OS_USERNAME"], "password": os.environ["OS_PASSWORD"]}
project = {"project": {"name": os.environ["OS_PROJECT_NAME"], "domain": {"id": "default"}}}
call(connect(), URL.path + "/users", {"X-Auth-Token": login(connect(), administrator, project)}, {"user": USER})
user, scope, pace = (USER, "unscoped", 0.2) if API is URL else (administrator, project, 1.0)
first = login(connect(), user, scope)
newest = [first]
threads = [
    threading.Thread(target=repeat, args=arguments)
    for arguments in [
        ("first token", API, pace, False, lambda connection: validate(connection, first)),
        ("newest token", API, pace, True, lambda connection: validate(connection, newest[-1])),
        ("login", URL, 2.0, False, lambda connection: newest.append(login(connection, user, scope))),
    ]
]
for thread in threads:
    thread.start()
print("running", flush=True)
sys.stdin.read()
stop.set()
for thread in threads:
    thread.join()
print(json.dumps({"counts": counts, "failures": failures}))
