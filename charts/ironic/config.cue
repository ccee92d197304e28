package ironic

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: oslo.Input & {stopSeconds!: int}

secretInputs: oslo.SecretInputs

let clients = ["cinder", "glance", "neutron", "nova"]

// The conductor links files between the folders below this one, so they must all be on one volume.
let state = "/var/lib/ironic"

files: "ironic.conf": (oslo.Service & {name: "ironic", from: input, logins: ["service_catalog", for section in clients {section}]}).file & {
	owned: {
		DEFAULT: rpc_transport: "oslo"
		deploy: http_root:      "\(state)/http"
		pxe: {images_path: "\(state)/images", tftp_root: "\(state)/tftp"}
	}
	defaults: {
		DEFAULT: {
			state_path: state
			enabled_hardware_types: ["ipmi", "redfish"]
			// None of these needs a TFTP server from windlass.
			enabled_boot_interfaces: ["http-ipxe", "ipxe", "redfish-virtual-media"]
			enabled_inspect_interfaces: ["agent", "no-inspect", "redfish"]
			// Ironic's defaults need a Neutron that is set up for bare metal.
			default_network_interface: "noop"
			graceful_shutdown_timeout: input.stopSeconds
		}
		if input.release >= "2026.1" {conductor: graceful_shutdown_timeout: input.stopSeconds}
		dhcp: dhcp_provider: "none"
		pxe: {
			tftp_master_path: "\(state)/master_boot_images"
			loader_file_paths: {"snponly.efi": "/usr/lib/ipxe/snponly.efi"}
		}
		agent: deploy_logs_local_path: "\(state)/deploy_logs"
		for section in clients {(section): {valid_interfaces: [input.identity.interface], region_name: input.region}}
		// The agent on a server calls the API at this address.
		service_catalog: {valid_interfaces: ["public"], region_name: input.region}
		keystone_authtoken: service_type: "baremetal"
	}
	refused: {
		"DEFAULT.host":                "each conductor is named after its pod"
		"DEFAULT.pin_release_version": "windlass pins and unpins the pods in an upgrade"
		"healthcheck.enabled":         "Ironic 35 then answers every request with the health check's result"
		"deploy.http_url":             "each conductor has its own, which follows conductor.hostPort"
	}
}
