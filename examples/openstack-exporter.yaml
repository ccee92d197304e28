# Prometheus metrics of the cloud behind the Keystone of keystone.yaml; see docs/guides/monitoring.md.
apiVersion: windlass.dev/v1
kind: OpenStackExporter
metadata:
  name: exporter
  namespace: openstack
spec:
  keystoneRef:
    name: keystone
