package exporter

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "windlass.dev", name: "OpenStackExporter", singleton: true, maxNameLength: 24}

// One pod that reads the cloud's agents, guests, capacity and quotas from the APIs, and keeps them ready for Prometheus.
#Spec: {
	common.#Pod
	common.#Images
	common.#Monitored

	// Release of the exporter's image. It reads every OpenStack release.
	targetRelease: *"1" | string
	// The Keystone of the cloud. The exporter gets an administrator there, because only that role reads all projects.
	keystoneRef!: common.#KeystoneReference
	// Region of the services.
	region: {
		// Name of the region.
		name: *"RegionOne" | common.#RegionName
	}
	// Seconds between two readings. Quotas and Placement, which take a request for each project or hypervisor, are read in every
	// fifth.
	interval: *60 | int & >=5 & <=86400
	// cert-manager issuer of the certificate for the metrics. The namespace's built-in CA signs it when left out.
	issuerRef?: common.#IssuerReference
	// CA certificates, in PEM, to trust beside Keystone's.
	caCertificates?: [...common.#Certificate]
	// Image of the exporter.
	image?: common.#Image
	// Requests and limits, by container.
	resources?: {
		// The exporter.
		"openstack-exporter"?: common.#Resources
	}
} @new()
