# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef: {name: keystone}
issuerRef: {name: internal-ca}
metricd: {replicas: 1}
api:
  replicas: 1
  ingress: {fqdn: gnocchi.example.org}
  internal:
    ingress: {fqdn: gnocchi.internal.example.org}
backends:
  file: {}
gnocchiConfig:
  metricd: {workers: 2}
gnocchiSecrets:
  - secretName: options
    items: [{key: value, path: /DEFAULT/coordination_url}]
policy:
  get status: role:admin
