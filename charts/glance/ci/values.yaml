# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
issuerRef:
  name: internal-ca
api:
  replicas: 1
  ingress:
    fqdn: images.example.org
  internal:
    ingress:
      fqdn: images.internal.example.org
backends:
  file:
    storageSize: 100Gi
  ceph:
    keyringReference: ceph-glance
    keyringUsername: glance
    keyringPoolname: images
    cephConfig:
      global:
        mon_host: "[v2:192.0.2.1:3300,v1:192.0.2.1:6789]"
glanceConfig:
  ceph:
    rbd_thin_provisioning: true
glanceSecrets:
  - secretName: profiler
    items:
      - key: keys
        path: /profiler/hmac_keys
policy:
  publicize_image: role:admin or role:publisher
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
