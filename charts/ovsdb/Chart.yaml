apiVersion: v2
name: ovsdb
description: A Raft cluster of ovsdb-server, for one of OVN's two databases
type: application
version: 0.1.0
annotations:
  windlass.dev/group: infra.yaook.cloud
  windlass.dev/plural: ovsdbservices
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
