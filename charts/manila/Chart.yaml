apiVersion: v2
name: manila
description: Manila, OpenStack's shared file systems
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: maniladeployments
  windlass.dev/upgrade-order: "70"
  windlass.dev/notifies: ceilometer
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
