apiVersion: v2
name: ovn-agent
description: Open vSwitch, ovn-controller and the metadata agent on one node
type: application
version: 0.1.0
annotations:
  windlass.dev/group: network.yaook.cloud
  windlass.dev/plural: neutronovnagents
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
