package cloud

import (
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

kind: common.#Kind & {group: "windlass.dev", name: "Cloud", singleton: true, maxNameLength: 30}

// A whole cloud. It writes the resources of its services, and so write access to it amounts to root on the hypervisors.
#Spec: {
	common.#Images
	common.#Monitored

	// OpenStack release to run, such as "2025.1". Changing it upgrades one service after another, which migrates the databases
	// and cannot be undone.
	targetRelease!: string
	// Domain of the public host names, which are keystone.DOMAIN, nova.DOMAIN and so on.
	domain!: common.#Hostname
	// The preset. ha has three members in each quorum and three pods of each API. single has one of each, and fits a laptop.
	// A preset never lowers a number of replicas that runs.
	size: *"ha" | "single"
	// The services to run. Each value is laid over the preset, and has the fields of that service's own spec. {} takes the preset
	// as it is. Removing a service deletes its pods, and keeps its data.
	services!: {
		// The KeystoneDeployment keystone.
		keystone?: _
		// The BarbicanDeployment barbican.
		barbican?: _
		// The GlanceDeployment glance.
		glance?: _
		// The NeutronDeployment neutron.
		neutron?: _
		// The NovaDeployment nova.
		nova?: _
		// The CinderDeployment cinder.
		cinder?: _
		// The ManilaDeployment manila.
		manila?: _
		// The OctaviaDeployment octavia.
		octavia?: _
		// The DesignateDeployment designate.
		designate?: _
		// The HeatDeployment heat.
		heat?: _
		// The HorizonDeployment horizon.
		horizon?: _
		// The IronicDeployment ironic.
		ironic?: _
		// The GnocchiDeployment gnocchi.
		gnocchi?: _
		// The CeilometerDeployment ceilometer. It needs gnocchi. Adding or removing it restarts the services that it meters.
		ceilometer?: _
		// The AodhDeployment aodh.
		aodh?: _
	}
	// Fields of the OpenStackExporter exporter, which gives Prometheus the cloud's agents, guests, capacity and quotas. {} runs it
	// with its defaults. There is none when left out.
	exporter?: _
	// Fields of the MySQLService shared, laid over the preset. Every service without a database block of its own uses this server.
	database?: [string]: _
	// Fields of the AMQPServer shared, laid over the preset. Every service without a messageQueue block of its own uses this server.
	messageQueue?: [string]: _
	// Backups of all MariaDB and OVN databases. Without this, a backup is taken daily, and stays in the cluster.
	backup?: common.#Backup
	// StorageClass of all volumes. The cluster's default when left out. Fixed once a volume exists.
	storageClassName?: common.#ObjectName
	// Region in the service catalog.
	region: common.#Region
	// cert-manager issuer that signs the certificates. The namespace's built-in CA signs them when left out.
	issuerRef?: common.#IssuerReference
	// Further CA certificates, in PEM, that the services trust.
	caCertificates?: [...common.#Certificate]
	// Settings for the public side of every API.
	ingress?: {
		// Port in the URLs. 443 when left out.
		port?: common.#Port
		// Class of the Ingresses. When left out, a new Ingress takes the cluster's default class.
		ingressClassName?: common.#ObjectName
		// Gateways to attach HTTPRoutes to, in place of Ingresses.
		gateways?: [...common.#Gateway]
		// Make Ingresses or HTTPRoutes. true when left out. Turn it off to route to the Services yourself.
		createIngress?: bool
		// Annotations for the Ingresses or the HTTPRoutes.
		annotations?: {[string]: string} @format(annotations)
		// cert-manager issuer of the certificates for the public host names. It can be a public one such as Let's Encrypt.
		issuerRef?: common.#IssuerReference
		// TLS Secret to serve for all public host names, such as one for *.DOMAIN.
		externalCertificateSecretRef?: common.#Reference
	}
	// A Ceph cluster for the images, the volumes, the guests' disks and Gnocchi's measures.
	ceph?: {
		// Addresses or host names of the monitors.
		monitors!: [...#Monitor]
		// Where Glance keeps images. The defaults are the pool images, the user glance and the Secret ceph-glance.
		images?: #CephPool
		// Where Cinder keeps volumes. The defaults are the pool volumes, the user cinder and the Secret ceph-cinder.
		volumes?: #CephPool
		// Where Nova keeps the guests' disks. The defaults are the pool vms, the user nova and the Secret ceph-nova.
		guests?: #CephPool
		// Where Gnocchi keeps measures. The defaults are the pool metrics, the user gnocchi and the Secret ceph-gnocchi.
		metrics?: #CephPool
		// Keep the guests' own disks on their hypervisors, and not in Ceph.
		localDisks?: bool
	}
	// The network of the floating IPs. The gateway nodes get the bridge br-public to the physical network public, and Neutron
	// gets an external network.
	externalNetwork?: {
		// Name of the network in Neutron, and of its subnet. public when left out.
		name?: common.#ContentName
		// Device of the gateway nodes that is plugged into the network. It must have no address.
		uplinkDevice!: common.#DeviceName
		// Labels of the hypervisors and network nodes that have this device, and so become gateways. All when left out.
		nodeLabels?: {[string]: string} @format(labels)
		// VLAN ID of the network. The network is untagged when left out.
		vlan?: common.#VLAN
		// The network's addresses.
		subnet!: common.#Addressing
	}
	// Flavors, images, networks and projects to create.
	content?: common.#Content
	// How an upgrade proceeds.
	upgrade?: {
		// Services before which an upgrade pauses. Remove a name to let the upgrade go on.
		pauseBefore?: [...string]
	}
} @new()

#Monitor: string & =~"^[-A-Za-z0-9.:\\[\\]/,]+$" & strings.MaxRunes(255) @hint("Give an address or a host name, with a port if it is not Ceph's.")

#CephPool: {
	// Name of the pool.
	pool?: common.#CephName
	// The Ceph user, without "client.".
	user?: common.#CephName
	// Secret with the user's bare key, under the user's name. ceph-USER when left out.
	secretName?: common.#ObjectName
}
