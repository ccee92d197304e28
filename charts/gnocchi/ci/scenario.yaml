# What `make e2e SCENARIO=gnocchi` does on real pods, once examples/gnocchi.yaml is Ready.
# Images: gnocchi:2025.1 gnocchi:2026.2 rabbitmq:4.0 traefik:3
- openstack: [metric, resource, create, probe, --create-metric, "weight:low"]
- openstack: [metric, measures, add, --resource-id, probe, weight, --measure, "2026-01-01T00:00:00Z@42"]
# Without --refresh, a measure shows only after metricd has aggregated it.
- openstack: [metric, measures, show, --resource-id, probe, weight, -f, value, -c, value]
  prints: ^42\.0$
- patch:
    metadata: {annotations: {windlass.dev/allow-upgrade: 2025.1-to-2026.2}}
    spec: {targetRelease: "2026.2", policy: {get status: "role:admin"}}
- openstack: [metric, server, version, -f, value]
  prints: ^4\.7
- openstack: [metric, measures, add, --resource-id, probe, weight, --measure, "2026-01-01T01:00:00Z@43"]
- openstack: [metric, measures, show, --resource-id, probe, weight, -f, value, -c, value]
  prints: ^42\.0\s43\.0$
