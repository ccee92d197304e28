# Designate and PowerDNS with databases and a broker of their own, beside the Keystone of keystone.yaml.
# Nodes also need the label designate.yaook.cloud/designate-any-service.
apiVersion: yaook.cloud/v1
kind: DesignateDeployment
metadata:
  name: designate
  namespace: openstack
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  nsRecords:
    - hostname: ns1.example.com.
      priority: 1
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: designate.example.com
  central:
    replicas: 1
  worker:
    replicas: 1
  producer:
    replicas: 1
  mdns:
    replicas: 1
  powerdns:
    replicas: 1
    database:
      storageSize: 2Gi
      proxy:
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
