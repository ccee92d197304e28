"""Works on Neutron and Octavia as the administrator. Usage: churn | balance | unbalance NAME

churn makes and deletes networks, with no retries, until standard input ends, and prints the result as one line of JSON.
"""

import json
import secrets
import sys
import threading
import time

import openstack

cloud = openstack.connect()


def churn() -> None:
    stop = threading.Event()
    threading.Thread(target=lambda: (sys.stdin.read(), stop.set())).start()
    kept = [cloud.network.create_network(name="churn").id]
    print("started", flush=True)
    calls, slowest, failures = 0, 0.0, []
    while not stop.wait(0.2):
        started = time.monotonic()
        try:
            if calls % 3 == 2:
                cloud.network.delete_network(kept.pop(0), ignore_missing=False)
            else:
                kept.append(cloud.network.create_network(name="churn").id)
        except Exception as error:
            failures.append(str(error))
        calls, slowest = calls + 1, max(slowest, time.monotonic() - started)
    print(json.dumps({"calls": calls, "slowest": slowest, "failures": failures, "networks": kept}), flush=True)


def balance(name: str) -> None:
    """Prints the load balancer's status and address, once it has a listener, a pool and a member."""
    api = cloud.load_balancer
    network = cloud.network.create_network(name=name)
    subnet = cloud.network.create_subnet(network_id=network.id, ip_version=4, cidr="192.0.2.0/24")
    balancer = api.create_load_balancer(name=name, vip_subnet_id=subnet.id)
    api.wait_for_load_balancer(balancer.id)
    listener = api.create_listener(load_balancer_id=balancer.id, protocol="TCP", protocol_port=80)
    api.wait_for_load_balancer(balancer.id)
    pool = api.create_pool(listener_id=listener.id, protocol="TCP", lb_algorithm="SOURCE_IP_PORT")
    api.wait_for_load_balancer(balancer.id)
    api.create_member(pool, address="192.0.2.200", protocol_port=8080, subnet_id=subnet.id)
    balancer = api.wait_for_load_balancer(balancer.id)
    print(balancer.provider, balancer.provisioning_status, balancer.vip_address)


def unbalance(name: str) -> None:
    balancer = cloud.load_balancer.find_load_balancer(name, ignore_missing=False)
    cloud.load_balancer.delete_load_balancer(balancer, cascade=True)
    while cloud.load_balancer.find_load_balancer(name):
        time.sleep(1)
    cloud.network.delete_network(balancer.vip_network_id)


{"churn": churn, "balance": balance, "unbalance": unbalance}[sys.argv[1]](*sys.argv[2:])
