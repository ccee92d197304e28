# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
region:
  name: RegionOne
keystoneRef:
  name: keystone
passwordGeneration: 1
queue:
  server: nova-nova
  virtualHost: /
console:
  fqdn: console.example.org
  port: 443
nodeAddresses: [192.0.2.10]
novaComputeConfig:
  DEFAULT:
    reserved_host_cpus: 2
  oslo_messaging_notifications:
    driver: messagingv2
novaComputeSecrets:
  - secretName: profiler
    items:
      - key: keys
        path: /profiler/hmac_keys
volumeBackends:
  ceph:
    enabled: true
    keyringSecretName: ceph-cinder
    user: cinder
    uuid: 0f0e0d0c-0b0a-4908-8706-050403020100
    cephConfig:
      mon host: 192.0.2.1:6789
notifications: {server: metering, virtualHost: /, topic: notifications}
