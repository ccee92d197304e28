# What `go run ./helm_builder/genoptions` makes the schemas in this folder from.
namespaces: [ironic, keystonemiddleware.auth_token, oslo.concurrency, oslo.db, oslo.log, oslo.messaging, oslo.middleware, oslo.policy,
  oslo.reports, oslo.service.periodic_task, oslo.service.service, osprofiler]
policyNamespace: ironic.api
packages: [ironic]
plugins:
  DEFAULT.enabled_hardware_types: {from: ironic.hardware.types}
  DEFAULT.enabled_bios_interfaces: {from: ironic.hardware.interfaces.bios}
  DEFAULT.enabled_boot_interfaces: {from: ironic.hardware.interfaces.boot}
  DEFAULT.enabled_console_interfaces: {from: ironic.hardware.interfaces.console}
  DEFAULT.enabled_deploy_interfaces: {from: ironic.hardware.interfaces.deploy}
  DEFAULT.enabled_firmware_interfaces: {from: ironic.hardware.interfaces.firmware}
  DEFAULT.enabled_inspect_interfaces: {from: ironic.hardware.interfaces.inspect}
  DEFAULT.enabled_management_interfaces: {from: ironic.hardware.interfaces.management}
  DEFAULT.enabled_network_interfaces: {from: ironic.hardware.interfaces.network}
  DEFAULT.enabled_power_interfaces: {from: ironic.hardware.interfaces.power}
  DEFAULT.enabled_raid_interfaces: {from: ironic.hardware.interfaces.raid}
  DEFAULT.enabled_rescue_interfaces: {from: ironic.hardware.interfaces.rescue}
  DEFAULT.enabled_storage_interfaces: {from: ironic.hardware.interfaces.storage}
  DEFAULT.enabled_vendor_interfaces: {from: ironic.hardware.interfaces.vendor}
  dhcp.dhcp_provider: {from: ironic.dhcp}
# Oldest first. A release with no image gets the union of its neighbours.
releases:
  - {name: "2025.1", image: "ironic:2025.1"}
  - {name: "2025.2", neighbours: ["2025.1", "2026.1"]}
  - {name: "2026.1", image: "ironic:2026.1"}
  - {name: "2026.2", image: "ironic:2026.2"}
