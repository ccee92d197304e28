apiVersion: v2
name: nova
description: Nova, OpenStack's compute service, with Placement
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: novadeployments
  windlass.dev/upgrade-order: "50"
  # The hypervisors of earlier charts had the control plane's logins.
  windlass.dev/rotate-once: hypervisors-have-own-logins
  windlass.dev/notifies: ceilometer
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
