apiVersion: v2
name: gnocchi
description: Gnocchi, the time series database of OpenStack's metering
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: gnocchideployments
  windlass.dev/upgrade-order: "110"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
