package compute

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: {
	release!:      string
	region!:       string
	identity!:     oslo.#IdentityInput
	login!:        oslo.#LoginInput
	messageQueue!: oslo.#QueueInput
	notifications?: oslo.#QueueInput
	node!:         string
	address!:      string
	migrationAddress!: string
	multipath!:    bool
	consoleURL!:   string
	emulated!:     bool
	ceph?: {user!: string, uuid!: string}
}

secretInputs: oslo.SecretInputs

let clients = oslo.ComputeClients & {identity: input.identity, region: input.region, release: input.release}
let authOptions = (oslo.Login & {identity: input.identity, login: input.login}).options
let messaging = oslo.Messaging & {from: input.messageQueue, release: input.release}

files: "nova.conf": {
	owned: {
		messaging.owned

		// The node's login on the broker may read only queues that have the node's name.
		oslo_messaging_rabbit: {use_queue_manager: true, hostname: input.node}
		for section in clients.logins {(section): authOptions}

		// Guests, ports and volumes are bound to the host name, so it must not change.
		DEFAULT: {host: input.node, transport_url: messaging.url, state_path: "/var/lib/nova", compute_driver: "libvirt.LibvirtDriver"}
		libvirt: {
			live_migration_scheme:          "tls"
			live_migration_with_native_tls: true
			// The certificates name this address.
			live_migration_inbound_addr: input.migrationAddress
			migration_inbound_addr:      input.migrationAddress
			remote_filesystem_transport: "rsync"
			if input.multipath {volume_use_multipath: true}
		}
	}
	defaults: {
		clients.defaults

		DEFAULT: {use_stderr: true, my_ip: input.address, resume_guests_state_on_host_boot: true}
		libvirt: {
			// Without this, a guest that writes to its memory faster than the network copies it never leaves.
			live_migration_permit_auto_converge: true
			if !input.emulated {virt_type: "kvm"}
			if input.emulated {virt_type: "qemu", cpu_mode: "none"}
			if input.ceph != _|_ {rbd_user: input.ceph.user, rbd_secret_uuid: input.ceph.uuid, images_rbd_ceph_conf: "/etc/ceph/ceph.conf"}
		}
		// With disks in Ceph, a returning node would otherwise keep the folder of an evacuated guest, which then could not migrate back.
		workarounds: ensure_libvirt_rbd_instance_dir_cleanup: true
		vnc: {novncproxy_base_url: "\(input.consoleURL)/vnc_lite.html", server_listen: input.address, server_proxyclient_address: input.address}
		for section in ["nova_sys_admin", "privsep_osbrick", "vif_plug_ovs_privileged"] {(section): oslo.Privsep}
		os_vif_ovs: ovsdb_connection: "unix:/run/openvswitch/db.sock"
	}
	if input.notifications != _|_ {
		defaults: (oslo.Notifications & {from: input.notifications, release: input.release}).defaults
		// Each hour, the node reports the flavor of every guest.
		defaults: DEFAULT: {instance_usage_audit: true, instance_usage_audit_period: "hour"}
	}
	program: "hypervisor"
	otherPrograms: "control-plane": "Move it to novaConfig."
	refused: {
		"DEFAULT.instances_path":  "guests' disks must be under /var/lib/nova, which libvirt's pod shares"
		"database.connection":     "a hypervisor has no access to the database"
		"api_database.connection": "a hypervisor has no access to the database"
	}
	open: (oslo.Open & {sections: clients.logins}).patterns
}
