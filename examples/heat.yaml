# Heat with a database and a broker of its own, beside the Keystone of keystone.yaml.
# Nodes also need the label heat.yaook.cloud/heat-any-service.
apiVersion: yaook.cloud/v1
kind: HeatDeployment
metadata:
  name: heat
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: heat.example.com
  apiCfn:
    replicas: 1
    wsgiProcesses: 1
    ingress:
      fqdn: heat-cfn.example.com
  engine:
    replicas: 1
  heatConfig:
    DEFAULT:
      num_engine_workers: 1
  database:
    storageSize: 2Gi
    proxy:
      replicas: 1
  messageQueue:
    storageSize: 2Gi
  memcached:
    replicas: 1
    memory: 64
