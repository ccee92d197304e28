package common

#Service: {
	#ServiceWithoutAPI

	// Region in the service catalog.
	region: #Region
	// Policy rules that replace the service's own, by rule name. They are checked before any pod gets them.
	policy?: [string]: string
}

#ServiceWithoutAPI: {
	#Images
	#Monitored

	// OpenStack release to run, such as "2025.1". Changing it starts an upgrade, which migrates the database and
	// cannot be undone.
	targetRelease!: string
	// cert-manager issuer that signs the certificates. The namespace's built-in CA signs them when left out.
	issuerRef?: #IssuerReference
	// Further CA certificates, in PEM, that the service trusts.
	caCertificates?: [...#Certificate] @unconfirmed()
	// Settings for the pods of all Jobs.
	jobs?: #Pod @new()
}

#Ingress: {
	// Host name in the URL and in the certificate.
	fqdn!: #Hostname
	// Port in the URL.
	port: *443 | #Port
	// Class of the Ingress. When left out, a new Ingress takes the cluster's default class, and an existing one keeps
	// its class.
	ingressClassName?: #ObjectName
	// Gateways to attach an HTTPRoute to, in place of an Ingress.
	gateways?: [...#Gateway] @new()
	// Make an Ingress or an HTTPRoute. Turn it off to route to the Service yourself.
	createIngress: *true | bool
	// Annotations for the Ingress or the HTTPRoute.
	annotations?: {[string]: string} @format(annotations) @new()
	// cert-manager issuer of the certificate for this host. It signs no name inside the cluster, so it can be a public
	// one such as Let's Encrypt. The resource's issuerRef or the built-in CA signs it when left out.
	issuerRef?: #IssuerReference @new()
	// TLS Secret to serve for this host, in place of an issued certificate.
	externalCertificateSecretRef?: #Reference @unconfirmed()
}

#Gateway: {
	// Name of the Gateway.
	name!: #ObjectName
	// Its namespace. The resource's when left out.
	namespace?: string & =~"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$" @hint("Use up to 63 lower-case letters, digits and '-'.")
	// Name of its listener. Every listener that admits the route when left out, plain HTTP ones too.
	sectionName?: #ObjectName
}

// A spec that embeds this adds its own resources field, with its main container.
#API: {
	#Workload

	// Number of pods.
	replicas: *3 | int & >=0 & <=1000
	// The public side of the API.
	ingress!: #Ingress
	// A second way in from outside the cluster, with a TLS sidecar of its own. The catalog lists it as internal.
	internal?: {
		// Host name and Ingress of the internal side.
		ingress!: #Ingress @unconfirmed()
	}
}

#TerminatorResources: {
	// TLS for clients in the cluster.
	"ssl-terminator"?: #Resources
	// TLS for the public side.
	"ssl-terminator-external"?: #Resources
	// TLS for the internal side.
	"ssl-terminator-internal"?: #Resources
	// Loads renewed certificates into ssl-terminator.
	"service-reload"?: #Resources
	// Loads renewed certificates into ssl-terminator-external.
	"service-reload-external"?: #Resources
	// Loads renewed certificates into ssl-terminator-internal.
	"service-reload-internal"?: #Resources
}
