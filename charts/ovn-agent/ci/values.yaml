# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef:
  name: keystone
novaRef:
  name: nova
bridgeConfig:
  - bridgeName: br-public
    uplinkDevice: bond1
    openstackPhysicalNetwork: public
    addresses: [192.0.2.10/24]
tunnelNetwork: 192.0.2.0/24
neutronMetadataAgentConfig:
  DEFAULT:
    debug: true
