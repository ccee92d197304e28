databases:
  aodh: {settings: spec.database}
messageQueue: {settings: spec.messageQueue}
memcached: {settings: spec.memcached}
keystoneUsers:
  # The alarms' trusts name this user's ID. The evaluator reads the metrics of all projects.
  aodh: {keepID: true}
trustBundles:
  aodh-ca-certificates: {}
