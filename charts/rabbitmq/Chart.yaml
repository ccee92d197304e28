apiVersion: v2
name: rabbitmq
description: A RabbitMQ cluster with quorum queues
type: application
version: 0.1.0
annotations:
  windlass.dev/group: infra.yaook.cloud
  windlass.dev/plural: amqpservers
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
