# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef: {name: keystone}
issuerRef: {name: internal-ca}
api:
  ingress: {fqdn: ironic.example.org}
  internal:
    ingress: {fqdn: ironic.internal.example.org}
ironicConfig:
  DEFAULT: {default_deploy_interface: ramdisk}
ironicSecrets:
  - secretName: options
    items: [{key: value, path: /deploy/image_server_password}]
policy:
  baremetal:driver:get: role:admin
