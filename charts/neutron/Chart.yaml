apiVersion: v2
name: neutron
description: Neutron, OpenStack's networking, with OVN
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: neutrondeployments
  windlass.dev/upgrade-order: "40"
  windlass.dev/notifies: ceilometer
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
