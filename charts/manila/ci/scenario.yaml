# What `make e2e SCENARIO=manila` does on real pods, once examples/manila.yaml is Ready.
# Images: manila:2025.1 rabbitmq:4.0 traefik:3
- openstack: [catalog, show, "shared-file-system"]
  prints: https://manila\.example\.com
- cronJob: manila-db-cleanup
- openstack: [share, type, create, plain, "false"]
- openstack: [share, type, list]
  prints: plain
# Manila's own test driver goes through every call, and stores nothing.
- patch:
    spec:
      backends:
        dummy:
          driver: manila.tests.share.drivers.dummy.DummyDriver
          backendConfig: {driver_handles_share_servers: false}
- openstack: [share, pool, list]
  prints: manila@dummy
- openstack: [share, create, NFS, "1", --name, first, --share-type, plain, --wait]
- openstack: [share, show, first, -f, value, -c, status]
  prints: ^available$
- openstack: [share, delete, first, --wait]
