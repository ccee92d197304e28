replicas: 2
memory: 128
