# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: keys.example.org
  internal:
    ingress:
      fqdn: keys.internal.example.org
barbicanConfig:
  quotas:
    quota_secrets: 500
barbicanSecrets:
  - secretName: hsm
    items:
      - key: pin
        path: /p11_crypto_plugin/login
policy:
  "secrets:get": role:reader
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
