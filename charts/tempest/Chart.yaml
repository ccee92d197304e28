apiVersion: v2
name: tempest
description: A run of Tempest, OpenStack's integration tests
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: tempestjobs
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
