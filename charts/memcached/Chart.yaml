apiVersion: v2
name: memcached
description: A set of memcached servers
type: application
version: 0.1.0
annotations:
  windlass.dev/group: infra.yaook.cloud
  windlass.dev/plural: memcachedservices
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
