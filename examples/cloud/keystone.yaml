apiVersion: yaook.cloud/v1
kind: KeystoneDeployment
metadata:
  name: keystone
spec:
  targetRelease: "2025.1"
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: keystone.example.com
  database:
    serviceRef: {name: shared}
  memcached:
    replicas: 1
    memory: 64
  keystoneConfig:
    identity:
      # For a demo only: at the default cost, hashing passwords would take much of a small machine's time.
      password_hash_rounds: 4
