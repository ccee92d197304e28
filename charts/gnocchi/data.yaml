# The options that say where data is. A change of one is refused until it is confirmed.
- holds: the measures
  field: spec.backends
  advice: Gnocchi has no command that moves them.
  file: gnocchi.conf
  sections: [storage]
  options:
    driver: []
    ceph_pool: []
    s3_bucket_prefix: []
    s3_endpoint_url: []
- holds: the measures that metricd has not aggregated yet
  field: spec.gnocchiConfig
  advice: Wait until `openstack metric status` shows none, and run gnocchi-upgrade in a metricd pod afterwards.
  file: gnocchi.conf
  sections: [incoming]
  options:
    driver: []
    ceph_pool: []
    file_basepath: []
    s3_bucket_prefix: []
