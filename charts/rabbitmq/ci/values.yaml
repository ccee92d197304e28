replicas: 3
storageClassName: fast
frontendIssuerRef:
  name: internal-ca
enableExporter: true
enabledPlugins: rabbitmq_management,rabbitmq_shovel
