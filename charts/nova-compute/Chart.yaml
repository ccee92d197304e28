apiVersion: v2
name: nova-compute
description: libvirt and nova-compute on one node
type: application
version: 0.1.0
annotations:
  windlass.dev/group: compute.yaook.cloud
  windlass.dev/plural: novacomputenodes
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
