# Barbican with a database and a broker of its own, beside the Keystone of keystone.yaml.
# Nodes also need the label key-manager.yaook.cloud/barbican-any-service.
apiVersion: yaook.cloud/v1
kind: BarbicanDeployment
metadata:
  name: barbican
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: barbican.example.com
  keystoneListener:
    replicas: 1
  database:
    storageSize: 2Gi
    proxy:
      replicas: 1
  messageQueue:
    storageSize: 2Gi
  memcached:
    replicas: 1
    memory: 64
