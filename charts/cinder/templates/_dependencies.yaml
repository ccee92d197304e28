databases:
  cinder: {settings: spec.database}
messageQueue: {settings: spec.messageQueue}
notifications: {}
memcached: {settings: spec.memcached}
keystoneUsers:
  cinder: {}
trustBundles:
  cinder-ca-certificates: {}
