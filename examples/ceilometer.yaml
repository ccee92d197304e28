# Ceilometer with a broker of its own, beside the Keystone of keystone.yaml and the Gnocchi of gnocchi.yaml.
# Applying it restarts the pods of the services that it meters; see docs/guides/services/ceilometer.md.
# Nodes also need the label ceilometer.yaook.cloud/ceilometer-any-service.
apiVersion: yaook.cloud/v1
kind: CeilometerDeployment
metadata:
  name: ceilometer
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  notification:
    replicas: 1
  messageQueue:
    storageSize: 2Gi
