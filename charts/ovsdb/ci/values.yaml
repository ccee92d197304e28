# A spec that turns on every optional part of the chart.
dbSchema: northbound
ovnRelay:
  replicas: 2
backup:
  schedule: "0 2 * * *"
  restore: 20260101-020000-1a2b3c
  targets:
    s3:
      endpoint: https://s3.example.org
      bucket: backups
      credentialRef:
        name: s3-access
