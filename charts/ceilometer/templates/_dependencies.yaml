messageQueue: {settings: spec.messageQueue}
notifications: {}
keystoneUsers:
  # Gnocchi derives the IDs of some resources from the ID of the user that created them.
  ceilometer: {keepID: true}
trustBundles:
  ceilometer-ca-certificates: {}
