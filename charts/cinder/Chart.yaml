apiVersion: v2
name: cinder
description: Cinder, OpenStack's block storage
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: cinderdeployments
  windlass.dev/upgrade-order: "60"
  windlass.dev/notifies: ceilometer
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
