databases:
  nova: {settings: spec.database.cell1, component: cell1_db}
  nova-api: {settings: spec.database.api, component: api_db}
  nova-cell0: {settings: spec.database.cell0, component: cell0_db}
  placement: {settings: spec.database.placement, component: placement_db}
messageQueue: {settings: spec.messageQueue.cell1}
notifications: {}
memcached: {settings: spec.memcached}
keystoneUsers:
  nova: {neededWave: 29}
  placement:
    neededWave: 29
    spec: {roles: [{name: service, project: service}]}
trustBundles:
  nova-ca-certificates: {}
