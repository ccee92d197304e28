databases:
  ironic: {settings: spec.database}
messageQueue: {settings: spec.messageQueue}
memcached: {settings: spec.memcached}
keystoneUsers:
  ironic: {}
trustBundles:
  ironic-ca-certificates: {}
