apiVersion: v2
name: aodh
description: Aodh, OpenStack's alarms
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: aodhdeployments
  windlass.dev/upgrade-order: "130"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
