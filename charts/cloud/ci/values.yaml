targetRelease: "2025.1"
domain: cloud.example.org
ingress: {ingressClassName: nginx}
backup:
  schedule: "0 3 * * *"
ceph:
  monitors: [192.0.2.1, 192.0.2.2]
externalNetwork:
  uplinkDevice: bond1
  subnet: {cidr: 203.0.113.0/24}
services:
  keystone: {}
  barbican: {}
  glance: {}
  neutron: {dnsServers: [192.0.2.53]}
  nova: {}
  cinder: {}
  manila: {}
  octavia: {}
  designate: {}
  heat: {}
  horizon: {}
  ironic: {}
  gnocchi: {}
  ceilometer: {}
  aodh: {}
exporter: {}
content:
  flavors: [{name: small, vcpus: 1, ram: 1024, disk: 10}]
upgrade: {pauseBefore: [nova]}
