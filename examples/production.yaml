# A highly available cloud on three or more control nodes. docs/getting-started/first-instance.md says what it needs.
apiVersion: windlass.dev/v1
kind: Cloud
metadata: {name: cloud}
spec:
  targetRelease: "2025.1"
  domain: cloud.example.com
  size: ha
  ingress:
    issuerRef: {kind: ClusterIssuer, name: letsencrypt}
  # The users glance, cinder and nova, with their keys in the Secrets ceph-glance, ceph-cinder and ceph-nova.
  ceph:
    monitors: [192.0.2.1, 192.0.2.2, 192.0.2.3]
  # Floating IPs come from this VLAN, through the nodes with this label.
  externalNetwork:
    uplinkDevice: bond1
    nodeLabels: {example.com/uplink: bond1}
    vlan: 100
    subnet:
      cidr: 203.0.113.0/24
      allocationPools: [{start: 203.0.113.100, end: 203.0.113.200}]
  backup:
    # Replace it with the public key that age-keygen prints. Nobody has the private key of this one.
    recipient: age1xnkk0svrl2h26anfrftugpgqvrwza3n3fy0evm2j67zsy2nvdg2q45rp98
    targets:
      s3: {endpoint: "https://s3.example.com", bucket: backups, credentialRef: {name: s3-login}}
  services:
    keystone: {}
    glance: {}
    nova: {}
    neutron: {dnsServers: [192.0.2.53]}
    cinder: {}
    horizon: {}
  exporter: {}
  content:
    flavors:
      - {name: small, vcpus: 1, ram: 2048, disk: 20}
      - {name: large, vcpus: 4, ram: 8192, disk: 80}
    images:
      - {name: debian, url: "https://images.example.com/debian-13.raw", diskFormat: raw}
    projects:
      - name: web
        quotas: {compute: {cores: 40, ram: 81920}, network: {floatingip: 5}, volume: {gigabytes: 2000}}
