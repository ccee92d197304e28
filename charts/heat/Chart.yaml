apiVersion: v2
name: heat
description: Heat, OpenStack's orchestration service
type: application
version: 0.1.0
annotations:
  windlass.dev/group: yaook.cloud
  windlass.dev/plural: heatdeployments
  windlass.dev/upgrade-order: "100"
  # Each engine process names two durable queues after an ID that it makes up at its start, and each pod a third.
  windlass.dev/expiring-queues: engine,engine_worker,heat-engine-listener
  windlass.dev/notifies: ceilometer
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
