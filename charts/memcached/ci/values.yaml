replicas: 2
memory: 128
tls: true
