# Aodh with a database and a broker of its own, beside the Keystone of keystone.yaml and the Gnocchi of gnocchi.yaml.
# Nodes also need the label alarming.yaook.cloud/aodh-any-service.
apiVersion: yaook.cloud/v1
kind: AodhDeployment
metadata:
  name: aodh
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: aodh.example.com
  evaluator:
    replicas: 1
  listener:
    replicas: 1
  notifier:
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
