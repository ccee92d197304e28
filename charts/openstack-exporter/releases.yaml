- name: "1"
  images: {openstack-exporter: "openstack-exporter:1"}
