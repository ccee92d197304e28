# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: compute.example.org
  internal:
    ingress:
      fqdn: compute.internal.example.org
placement:
  ingress:
    fqdn: placement.example.org
  internal:
    ingress:
      fqdn: placement.internal.example.org
vnc:
  ingress:
    fqdn: console.example.org
  internal:
    ingress:
      fqdn: console.internal.example.org
compute:
  configTemplates:
    - nodeSelectors:
        - matchLabels: {}
      novaComputeConfig:
        DEFAULT:
          reserved_host_cpus: 2
    - nodeSelectors:
        - matchLabels: {storage: ceph}
      volumeBackends:
        ceph:
          enabled: true
          keyringSecretName: ceph-cinder
          user: cinder
          uuid: 0f0e0d0c-0b0a-4908-8706-050403020100
placementCleanup:
  schedule: "0 3 1 * *"
novaConfig:
  quota:
    instances: 100
novaSecrets:
  - secretName: profiler
    items:
      - key: keys
        path: /profiler/hmac_keys
policy:
  "os_compute_api:servers:create": role:member
placementPolicy:
  "placement:usages": role:reader
