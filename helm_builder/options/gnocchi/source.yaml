# What `go run ./helm_builder/genoptions` makes the schemas in this folder from.
namespaces: [gnocchi, cotyledon, keystonemiddleware.auth_token, oslo.db, oslo.middleware, oslo.policy]
policyNamespace: gnocchi
policyFields: [user]
plugins:
  incoming.driver: {from: gnocchi.incoming}
# Oldest first. A release with no image gets the union of its neighbours.
releases:
  - {name: "2025.1", image: "gnocchi:2025.1"}
  - {name: "2025.2", neighbours: ["2025.1", "2026.2"]}
  - {name: "2026.1", neighbours: ["2025.1", "2026.2"]}
  - {name: "2026.2", image: "gnocchi:2026.2"}
