# One database and one broker for all services of this folder: a whole cloud for a machine with two cores.
# Apply it with `kubectl apply -n openstack -f examples/cloud`.
apiVersion: infra.yaook.cloud/v1
kind: MySQLService
metadata:
  name: shared
spec:
  database: shared
  storageSize: 2Gi
  proxy:
    replicas: 1
---
apiVersion: infra.yaook.cloud/v1
kind: AMQPServer
metadata:
  name: shared
spec:
  storageSize: 2Gi
