# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: balancers.example.org
  internal:
    ingress:
      fqdn: balancers.internal.example.org
networking: {}
octaviaConfig:
  quotas:
    default_load_balancer_quota: 20
octaviaSecrets:
  - secretName: jobboard
    items:
      - key: password
        path: /task_flow/jobboard_backend_password
policy:
  "os_load-balancer_api:loadbalancer:post": role:member
