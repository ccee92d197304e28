apiVersion: v2
name: ironic
description: Ironic, OpenStack's bare-metal service
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: ironicdeployments
  windlass.dev/upgrade-order: "45"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
