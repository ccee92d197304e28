keystoneUsers:
  openstack-exporter:
    spec: {deletionPolicy: Delete}
trustBundles:
  openstack-exporter-ca-certificates: {}
