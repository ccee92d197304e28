# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: dns.example.org
  internal:
    ingress:
      fqdn: dns.internal.example.org
nsRecords:
  - {hostname: ns1.example.org., priority: 1}
  - {hostname: ns2.example.org., priority: 2}
designateConfig:
  DEFAULT:
    quota_zones: 50
  service:api:
    api_paste_config: /usr/local/etc/designate/api-paste-audit.ini
designateSecrets:
  - secretName: coordination
    items:
      - key: url
        path: /coordination/backend_url
policy:
  create_zone: role:admin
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
powerdns:
  subnetCidr: 10.244.0.0/16,fd00:10:244::/56
  loadBalancerIP: 192.0.2.53
  service:
    annotations:
      example.org/pool: public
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
