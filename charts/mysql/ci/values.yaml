database: inventory
storageClassName: fast
frontendIssuerRef:
  name: internal-ca
mysqlConfig:
  mysqld:
    max_connections: 800
