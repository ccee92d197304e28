# Horizon, beside the Keystone of keystone.yaml.
apiVersion: yaook.cloud/v1
kind: HorizonDeployment
metadata:
  name: horizon
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  replicas: 1
  ingress:
    fqdn: horizon.example.com
  memcached:
    replicas: 1
    memory: 64
