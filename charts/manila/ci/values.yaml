# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: manila.example.org
  internal:
    ingress:
      fqdn: manila.internal.example.org
backends:
  filer:
    driver: manila.share.drivers.netapp.common.NetAppDriver
    backendConfig:
      driver_handles_share_servers: false
      netapp_server_hostname: 192.0.2.9
    backendSecrets:
      - secretName: filer
        items:
          - key: password
            option: netapp_password
manilaConfig:
  database:
    pool_timeout: 20
manilaSecrets:
  - secretName: notifications
    items:
      - key: url
        path: /oslo_messaging_notifications/transport_url
policy:
  context_is_admin: role:admin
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
