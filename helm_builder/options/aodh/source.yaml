# What `go run ./helm_builder/genoptions` makes the schemas in this folder from.
namespaces: [aodh, aodh-auth, keystonemiddleware.auth_token, oslo.db, oslo.log, oslo.messaging, oslo.middleware, oslo.policy, oslo.reports,
  osprofiler]
policyNamespace: aodh
# Oldest first. A release with no image gets the union of its neighbours.
releases:
  - {name: "2025.1", image: "aodh:2025.1"}
  - {name: "2025.2", neighbours: ["2025.1", "2026.1"]}
  - {name: "2026.1", image: "aodh:2026.1"}
  - {name: "2026.2", image: "aodh:2026.2"}
