# A spec that turns on every optional part of the chart.
keystoneRef:
  name: keystone
target:
  service: cinder
  smoke: true
  regex: test_volumes_
  excludeRegex: from_image
run: first
tempestConfig:
  volume:
    build_timeout: 600
  volume-feature-enabled:
    backup: false
tempestSecrets:
  - secretName: guest
    items:
      - key: password
        path: /validation/image_ssh_password
