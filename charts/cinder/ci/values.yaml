# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  ingress:
    fqdn: volumes.example.org
  internal:
    ingress:
      fqdn: volumes.internal.example.org
backends:
  fast:
    volume:
      cluster: true
    rbd:
      keyringReference: ceph-cinder
      keyringUsername: cinder
      cephConfig:
        mon host: 192.0.2.1:6789
      backendConfig:
        rbd_pool: volumes
  array:
    volume:
      cluster: true
    generic:
      driver: cinder.volume.drivers.pure.PureISCSIDriver
      backendConfig:
        san_ip: 192.0.2.9
      backendSecrets:
        - secretName: array
          items:
            - key: token
              option: pure_api_token
backup:
  ceph:
    ceph:
      keyringReference: ceph-backup
      keyringUsername: backup
      cephConfig:
        mon host: 192.0.2.2:6789
    cinderConfig:
      DEFAULT:
        backup_ceph_pool: vault
cinderConfig:
  DEFAULT:
    quota_volumes: 100
cinderSecrets:
  - secretName: profiler
    items:
      - key: keys
        path: /profiler/hmac_keys
policy:
  "volume:extend": role:member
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
