# Octavia with the OVN provider, and a database and a broker of its own, beside the Neutron of neutron.yaml.
apiVersion: yaook.cloud/v1
kind: OctaviaDeployment
metadata:
  name: octavia
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 1
    ingress:
      fqdn: octavia.example.com
  database:
    storageSize: 2Gi
    proxy:
      replicas: 1
  messageQueue:
    storageSize: 2Gi
  memcached:
    replicas: 1
    memory: 64
