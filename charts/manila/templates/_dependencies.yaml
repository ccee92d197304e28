databases:
  manila: {settings: spec.database}
messageQueue: {settings: spec.messageQueue}
notifications: {}
memcached: {settings: spec.memcached}
keystoneUsers:
  manila: {}
trustBundles:
  manila-ca-certificates: {}
