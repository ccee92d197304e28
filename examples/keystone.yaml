# Keystone with a database and a cache of its own, and certificates from the built-in CA.
# Nodes need the labels any.yaook.cloud/api, infra.yaook.cloud/any and operator.yaook.cloud/any.
apiVersion: yaook.cloud/v1
kind: KeystoneDeployment
metadata:
  name: keystone
  namespace: openstack
spec:
  targetRelease: "2025.1"
  region:
    name: RegionOne
  api:
    replicas: 2
    wsgiProcesses: 2
    ingress:
      fqdn: keystone.example.com
      port: 443
  database:
    storageSize: 2Gi
    proxy:
      replicas: 1
  memcached:
    replicas: 1
    memory: 64
  keystoneConfig:
    token:
      expiration: 7200
