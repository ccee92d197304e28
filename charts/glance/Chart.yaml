apiVersion: v2
name: glance
description: Glance, OpenStack's image service
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: glancedeployments
  windlass.dev/upgrade-order: "30"
  windlass.dev/notifies: ceilometer
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
