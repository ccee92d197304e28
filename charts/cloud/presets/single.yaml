# The preset of size single: one of everything. database and messageQueue apply to every server of that type.
database:
  storageSize: 2Gi
  proxy: {replicas: 1}
messageQueue:
  storageSize: 2Gi
imageVolume:
  storageSize: 10Gi
  accessMode: ReadWriteOnce
measureVolume:
  storageSize: 2Gi
  accessMode: ReadWriteOnce

keystone:
  api: {replicas: 1, wsgiProcesses: 2}
  memcached: &cache {replicas: 1, memory: 64}
barbican:
  api: {replicas: 1, wsgiProcesses: 2}
  keystoneListener: {replicas: 1}
  memcached: *cache
glance:
  api: {replicas: 1, wsgiProcesses: 1}
  memcached: *cache
neutron:
  api: {replicas: 1, wsgiProcesses: 2}
  setup:
    ovn:
      northboundOVSDB: {replicas: 1, storageSize: 1Gi}
      southboundOVSDB: {replicas: 1, storageSize: 1Gi}
      northd: {replicas: 1}
  memcached: *cache
nova:
  api: {replicas: 1, wsgiProcesses: 2}
  placement: {replicas: 1, wsgiProcesses: 1}
  vnc: {replicas: 1}
  metadata: {replicas: 1, wsgiProcesses: 1}
  conductor: {replicas: 1}
  scheduler: {replicas: 1}
  novaConfig:
    conductor: {workers: 1}
    scheduler: {workers: 1}
  memcached: *cache
cinder:
  api: {replicas: 1, wsgiProcesses: 2}
  scheduler: {replicas: 1}
  memcached: *cache
manila:
  api: {replicas: 1, wsgiProcesses: 2}
  scheduler: {replicas: 1}
  memcached: *cache
octavia:
  api: {replicas: 1, wsgiProcesses: 1}
  worker: {replicas: 1}
  health_manager: {replicas: 1}
  memcached: *cache
designate:
  api: {replicas: 1, wsgiProcesses: 2}
  central: {replicas: 1}
  worker: {replicas: 1}
  producer: {replicas: 1}
  mdns: {replicas: 1}
  powerdns: {replicas: 1}
  memcached: *cache
heat:
  api: {replicas: 1, wsgiProcesses: 2}
  apiCfn: {replicas: 1, wsgiProcesses: 1}
  engine: {replicas: 1}
  heatConfig:
    DEFAULT: {num_engine_workers: 1}
  memcached: *cache
horizon:
  replicas: 1
  memcached: *cache
ironic:
  api: {replicas: 1, wsgiProcesses: 2}
  conductor: {replicas: 1}
  memcached: *cache
gnocchi:
  api: {replicas: 1, wsgiProcesses: 2}
  metricd: {replicas: 1}
  memcached: *cache
ceilometer:
  notification: {replicas: 1}
aodh:
  api: {replicas: 1, wsgiProcesses: 2}
  evaluator: {replicas: 1}
  listener: {replicas: 1}
  notifier: {replicas: 1}
  memcached: *cache
