apiVersion: v2
name: mysql
description: MariaDB behind HAProxy
type: application
version: 0.1.0
annotations:
  windlass.dev/group: infra.yaook.cloud
  windlass.dev/plural: mysqlservices
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
