# The preset of size ha. It lists only what differs from the defaults of each kind, which are three pods of every API, worker and
# cache, and three members in each of OVN's databases. database and messageQueue apply to every server of that type.
database:
  replicas: 3
  storageSize: 20Gi
  proxy: {replicas: 3}
sharedDatabase:
  # The pools of all services together, with one more pod of each in a rollout.
  mysqlConfig: {mysqld: {max_connections: 4000}}
messageQueue:
  replicas: 3
neutron:
  periodicWorkers: {replicas: 2}
  maintenanceWorker: {replicas: 2}
octavia:
  housekeeping: {replicas: 2}
imageVolume:
  storageSize: 100Gi
measureVolume:
  storageSize: 20Gi
