# What `go run ./helm_builder/genoptions` makes the schemas in this folder from.
namespaces: [ceilometer, ceilometer-auth, cotyledon, oslo.cache, oslo.concurrency, oslo.log, oslo.messaging, oslo.reports]
plugins:
  notification.pipelines: {from: ceilometer.notification.pipeline}
# Oldest first. A release with no image gets the union of its neighbours.
releases:
  - {name: "2025.1", image: "ceilometer:2025.1"}
  - {name: "2025.2", neighbours: ["2025.1", "2026.2"]}
  - {name: "2026.1", neighbours: ["2025.1", "2026.2"]}
  - {name: "2026.2", image: "ceilometer:2026.2"}
