database: inventory
storageClassName: fast
frontendIssuerRef:
  name: internal-ca
mysqlConfig:
  mysqld:
    max_connections: 800
backup:
  schedule: "0 2 * * *"
  recipient: age1ql3z7hjy54pw3hyww5ayyfg7zqgvc7w3j2elw8zmrj2kg5sfn9aqmcac8p
  targets:
    s3:
      endpoint: https://s3.example.org
      bucket: backups
      credentialRef:
        name: s3-access
