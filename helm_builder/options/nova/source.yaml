# What `go run ./helm_builder/genoptions` makes the schemas in this folder from.
namespaces: [nova.conf, keystonemiddleware.auth_token, os_brick, os_vif, oslo.concurrency, oslo.limit, oslo.log, oslo.messaging,
  oslo.middleware, oslo.policy, oslo.privsep, oslo.reports, oslo.service.periodic_task, oslo.service.service,
  oslo.versionedobjects, osprofiler]
policyNamespace: nova
# Oldest first. A release with no image gets the union of its neighbours.
releases:
  - {name: "2025.1", image: "nova:2025.1"}
  - {name: "2025.2", neighbours: ["2025.1", "2026.1"]}
  - {name: "2026.1", image: "nova:2026.1"}
  - {name: "2026.2", image: "nova:2026.2"}
