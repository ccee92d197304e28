apiVersion: v2
name: ceilometer-compute
description: Ceilometer's agent on one hypervisor
type: application
version: 0.1.0
annotations:
  windlass.dev/group: compute.yaook.cloud
  windlass.dev/plural: ceilometercomputenodes
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
