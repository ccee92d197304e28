apiVersion: v2
name: horizon
description: Horizon, OpenStack's dashboard
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: horizondeployments
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
