# What `go run ./helm_builder/genoptions` makes the schemas in this folder from. tempest.config has the plugins' options.
namespaces: [tempest.config, oslo.concurrency, oslo.log]
releases:
  - {name: "2025.1", image: "tempest:2025.1"}
