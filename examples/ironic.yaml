# Ironic with a database and a broker of its own, beside the Keystone of keystone.yaml.
# Nodes also need the label baremetal.yaook.cloud/ironic-any-service.
apiVersion: yaook.cloud/v1
kind: IronicDeployment
metadata:
  name: ironic
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: ironic.example.com
  conductor:
    replicas: 1
    # Servers fetch their boot files at this port of the conductor's node; see docs/guides/services/ironic.md.
    # hostPort: 6180
  database:
    storageSize: 2Gi
    proxy:
      replicas: 1
  messageQueue:
    storageSize: 2Gi
  memcached:
    replicas: 1
    memory: 64
