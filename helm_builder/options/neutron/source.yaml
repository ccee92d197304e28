# What `go run ./helm_builder/genoptions` makes the schemas in this folder from.
namespaces: [neutron, neutron.agent, neutron.db, neutron.experimental, neutron.extensions, neutron.ml2, neutron.ml2.ovn,
  neutron.ovn.metadata.agent, designate.auth, ironic.auth, nova.auth, placement.auth, keystonemiddleware.auth_token, oslo.cache,
  oslo.concurrency, oslo.db, oslo.log, oslo.messaging, oslo.middleware, oslo.policy, oslo.privsep, oslo.reports,
  oslo.service.periodic_task, oslo.service.service, oslo.service.wsgi, oslo.versionedobjects, osprofiler]
policyNamespace: neutron
# Oldest first. A release with no image gets the union of its neighbours.
releases:
  - {name: "2025.1", image: "neutron:2025.1"}
  - {name: "2025.2", neighbours: ["2025.1", "2026.1"]}
  - {name: "2026.1", image: "neutron:2026.1"}
  - {name: "2026.2", image: "neutron:2026.2"}
