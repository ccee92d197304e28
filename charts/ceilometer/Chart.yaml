apiVersion: v2
name: ceilometer
description: Ceilometer, which measures the use of an OpenStack cloud
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: ceilometerdeployments
  windlass.dev/upgrade-order: "120"
  windlass.dev/notifies: aodh
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
