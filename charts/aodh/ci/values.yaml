# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef: {name: keystone}
issuerRef: {name: internal-ca}
api:
  ingress: {fqdn: aodh.example.org}
  internal:
    ingress: {fqdn: aodh.internal.example.org}
notifier:
  allowedNetworks: [192.0.2.0/24]
  deniedNetworks: [192.0.2.0/28]
aodhConfig:
  evaluator: {evaluation_interval: 120}
aodhSecrets:
  - secretName: options
    items: [{key: value, path: /coordination/backend_url}]
policy:
  context_is_admin: role:admin
