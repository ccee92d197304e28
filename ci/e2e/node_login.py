"""Tries the logins of nova-compute's config file, and prints the result of each attempt as JSON.

The arguments are another node, a volume of another project, and a guest with a floating IP.
"""

import configparser
import json
import sys
import urllib.parse

import amqp
from keystoneauth1 import session
from keystoneauth1.identity import v3

TRUST = "/etc/windlass/trust/ca-bundle.crt"
other, volume, guest = sys.argv[1:]
config = configparser.ConfigParser(interpolation=None, strict=False)
config.read("/etc/nova/nova.conf")
own = config["DEFAULT"]["host"]
login = {name: config["neutron"][name] for name in
         ("auth_url", "username", "password", "user_domain_name", "project_name", "project_domain_name")}
client = session.Session(auth=v3.Password(**login), verify=TRUST)
results = {}


def call(service, method, path, body=None):
    return client.request(path, method, json=body, raise_exc=False, headers={"OpenStack-API-Version": "volume 3.44"},
                          endpoint_filter={"service_type": service, "interface": "internal"})


for name, request in {
    "create a user": ("identity", "POST", "/users", {"user": {"name": "intruder"}}),
    "list the users": ("identity", "GET", "/users"),
    "list all guests": ("compute", "GET", "/servers?all_tenants=1"),
    "stop a guest": ("compute", "POST", f"/servers/{guest}/action", {"os-stop": None}),
    "create a provider network": ("network", "POST", "/v2.0/networks", {"network": {"provider:network_type": "geneve"}}),
    "read a volume": ("block-storage", "GET", f"/volumes/{volume}"),
    "delete a volume": ("block-storage", "DELETE", f"/volumes/{volume}"),
    "attach a volume": ("block-storage", "POST", "/attachments", {"attachment": {"volume_uuid": volume, "instance_uuid": guest}}),
    "clone a volume": ("block-storage", "POST", "/volumes", {"volume": {"source_volid": volume, "size": 1}}),
    "create a volume type": ("block-storage", "POST", "/types", {"volume_type": {"name": "intruder"}}),
}.items():
    results[name] = "allowed" if (status := call(*request).status_code) < 300 else "refused" if status in (403, 404) else str(status)

port = call("network", "GET", f"/v2.0/ports?device_id={guest}").json()["ports"][0]
for name, visible in {
    "read its floating IP": call("network", "GET", f"/v2.0/floatingips?port_id={port['id']}").json()["floatingips"],
    "read its subnet": call("network", "GET", f"/v2.0/subnets?network_id={port['network_id']}").json()["subnets"],
    "read its security group": call("network", "GET", f"/v2.0/security-groups?id={port['security_groups'][0]}").json()["security_groups"],
    "read its network's type": call("network", "GET", f"/v2.0/networks/{port['network_id']}").json()["network"].get("provider:network_type"),
}.items():
    results[name] = "allowed" if visible else "refused"

url = urllib.parse.urlsplit(config["DEFAULT"]["transport_url"])
with amqp.Connection(f"{url.hostname}:{url.port}", url.username, url.password, virtual_host=urllib.parse.unquote(url.path[1:]),
                     ssl={"ca_certs": TRUST, "server_hostname": url.hostname}) as broker:
    spare = f"reply_{own}:test"
    broker.channel().queue_declare(spare, durable=True, auto_delete=False)
    for name, attempt in {
        "read its own queue": lambda channel: channel.basic_get(spare),
        "bind to its own messages": lambda channel: channel.queue_bind(spare, "nova", f"compute.{own}"),
        "read another node's queue": lambda channel: channel.basic_get(f"compute.{other}"),
        "read another node's replies": lambda channel: channel.basic_get(f"reply_{other}:nova-compute:1"),
        "read the conductor's queue": lambda channel: channel.basic_get("conductor"),
        "bind to another node's messages": lambda channel: channel.queue_bind(spare, "nova", f"compute.{other}"),
        "bind to all messages": lambda channel: channel.queue_bind(spare, "nova", "#"),
    }.items():
        try:
            attempt(broker.channel())
            results[name] = "allowed"
        except amqp.AccessRefused:
            results[name] = "refused"
    broker.channel().queue_delete(spare)
print(json.dumps(results))
