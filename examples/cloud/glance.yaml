apiVersion: yaook.cloud/v1
kind: GlanceDeployment
metadata:
  name: glance
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 1
    ingress:
      fqdn: glance.example.com
  backends:
    file:
      storageSize: 10Gi
      accessMode: ReadWriteOnce
  database:
    serviceRef: {name: shared}
  memcached:
    replicas: 1
    memory: 64
