# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: stacks.example.org
  internal:
    ingress:
      fqdn: stacks.internal.example.org
apiCfn:
  ingress:
    fqdn: cfn.example.org
  internal:
    ingress:
      fqdn: cfn.internal.example.org
heatConfig:
  DEFAULT:
    max_stacks_per_tenant: 50
heatSecrets:
  - secretName: profiler
    items:
      - key: keys
        path: /profiler/hmac_keys
policy:
  "stacks:global_index": role:admin
database:
  backup:
    schedule: "0 2 * * *"
    recipient: age1ql3z7hjy54pw3hyww5ayyfg7zqgvc7w3j2elw8zmrj2kg5sfn9aqmcac8p
    targets:
      s3:
        endpoint: https://s3.example.org
        bucket: backups
        credentialRef:
          name: s3-access
