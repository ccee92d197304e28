# Gnocchi with a database and a volume of its own, beside the Keystone of keystone.yaml.
apiVersion: yaook.cloud/v1
kind: GnocchiDeployment
metadata:
  name: gnocchi
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: gnocchi.example.com
  metricd:
    replicas: 1
  backends:
    # More than one replica needs ReadWriteMany, Ceph or S3; see docs/guides/services/gnocchi.md.
    file:
      storageSize: 2Gi
      accessMode: ReadWriteOnce
  database:
    storageSize: 2Gi
    proxy:
      replicas: 1
  memcached:
    replicas: 1
    memory: 64
