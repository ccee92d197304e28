package oslo

// The options with which Nova's control plane and hypervisors reach other services. Each section in logins gets the
// login of the control plane, or of the hypervisor.
ComputeClients: {
	identity: #IdentityInput
	region:   string
	release:  string

	logins: ["service_user", "placement", "neutron", "cinder"]
	defaults: {
		for section in ["glance", "neutron", "placement"] {
			(section): {valid_interfaces: [identity.interface], region_name: region}
		}
		keystone: {valid_interfaces: [identity.interface], region_name: identity.region}
		cinder: {catalog_info: "block-storage::\(identity.interface)URL", os_region_name: region}
		barbican: {auth_endpoint: identity.authURL, barbican_endpoint_type: identity.interface, verify_ssl_path: Trust}
		service_user: send_service_user_token: true
		// Nova sleeps for this long at every stop, whether it has work or not. Its own default is 160.
		if release >= "2026.1" {DEFAULT: manager_shutdown_timeout: 30}
		DEFAULT: state_path: "/var/lib/nova"
		// During an upgrade, all services use the RPC version of the oldest hypervisor.
		upgrade_levels: compute:     "auto"
		oslo_concurrency: lock_path: "/var/lib/nova/lock"
	}
}
