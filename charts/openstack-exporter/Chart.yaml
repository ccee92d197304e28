apiVersion: v2
name: openstack-exporter
description: Prometheus metrics of an OpenStack cloud's agents, guests, capacity and quotas
type: application
version: 0.1.0
annotations:
  windlass.dev/group: windlass.dev
  windlass.dev/plural: openstackexporters
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
