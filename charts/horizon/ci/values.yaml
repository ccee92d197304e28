# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
ingress:
  fqdn: dashboard.example.org
internal:
  ingress:
    fqdn: dashboard.internal.example.org
extraSettings:
  sources:
    - secret:
        name: single-sign-on
    - configMap:
        name: branding
