// The schema of a chart's description: the files in its templates folder that say what the chart runs. The library chart
// turns a description into Kubernetes objects. In most sections, an entry's key is the name of its object.
package description

// Any file of a description may have any section. A file can use .Dependencies for the dependencies of the files before it.
#File: {
	// The schemas in MariaDB, each with its MySQLUser and, unless the spec names a server, its MySQLService. The entry with
	// the chart's name is the one whose schema follows the OpenStack release.
	databases?: [string]: #Database
	// The AMQPUser and, unless the spec names a server, the AMQPServer.
	messageQueue?: {settings!: #Path, wave?: #Wave, annotations?: #Annotations}
	notifications?: #Notifications
	// The MemcachedService.
	memcached?: {settings!: #Path}
	keystoneUsers?: [string]: #KeystoneUser
	// ConfigMaps with the CAs that pods trust. sources lists TLS Secrets, and other bundles as configmap/NAME. The default
	// is all of the chart's dependencies, and its Keystone.
	trustBundles?: [string]: {sources?: [...string]}

	// Secrets that the operator fills with a password or with keys, as their annotations ask.
	secrets?: [string]: {#Metadata, stringData?: [string]: string}
	certificates?: [string]: #Certificate
	// Immutable Secrets with config files. A change of a file rolls the pods that mount it.
	configs?: [string]: #Config
	// Secrets to mount at /etc/ceph.
	cephConfigs?: null | {[string]: #CephConfig}

	// What the pods of apis, workers, jobs and cronJobs share.
	podTemplates?: [string]: #PodTemplate
	apis?: [string]:         #API
	workers?: [string]:      #Worker
	// The scheduling keys of all jobs and cronJobs.
	jobSchedulingKeys?: [...string]
	jobs?: [string]:     #Job
	cronJobs?: [string]: #CronJob
	// Workloads that are not a program of an OpenStack service, such as a database server.
	workloads?: [string]: #Workload
	nodeSets?: [string]:  #NodeSet

	// A metrics Service and a ServiceMonitor each. An API has its own already.
	monitors?: [string]: #Monitor
	// Who may connect to the pods of a server. The spec needs the field networkPolicy, a common.#NetworkPolicy block.
	networkPolicies?: [string]: #NetworkPolicy
	// Any other objects.
	objects?: [...#Object]
}

// A field of the resource, such as spec.api, or spec.domains.[0].ldap in a list.
#Path: =~"^spec(\\.[^.]+)*$"
#Wave: int & >=0
#Annotations: [string]: string
#Requests: {cpu!: string, memory!: string}

// A part of a Kubernetes object, which the API server checks.
#Kubernetes: {...}

#Metadata: {
	// The value of the label state.yaook.cloud/component. It is part of a workload's selector, so it can never change.
	component!:   string
	wave?:        #Wave
	annotations?: #Annotations
}

#Database: {
	// A common.#Database block.
	settings!: #Path
	// The component of the MySQLService. The default is "db".
	component?: string
	// Back up the schema's server before an upgrade, even if another entry has the same server.
	ownBackup?: bool
}

// The login with which a service sends notifications to the chart that its annotation windlass.dev/notifies names. It exists only
// while the namespace has a resource of that chart.
#Notifications: {
	// For a per-node kind: the destination, from its spec, and the login's name.
	destination?: {server!: string, virtualHost!: string, topic!: string}
	user?: string
	// The only exchange that the login may use. The default is any.
	exchange?: string
}

#KeystoneUser: {
	// Keep the user, and so its ID, when passwords are rotated. Otherwise each new password gets a new user.
	keepID?: bool
	// The wave in which an install waits for the user. Earlier Jobs then run while Keystone is still being installed.
	neededWave?: int
	// Further fields of the KeystoneUser. Without roles, the user is an administrator.
	spec?: {...}
}

#Certificate: {
	component?:   string
	annotations?: #Annotations
	// For a server that knows its clients by this name.
	commonName?: string
	// The DNS names are host, the names of the Service serviceName, and furtherHosts, in this order.
	host?:        string
	serviceName?: string
	furtherHosts?: [...string]
	addresses?: [...string]
	// Key usages besides those of a TLS server and client.
	usages?: [...string]
	// The spec's issuerRef. Without one, the namespace's built-in CA issues the certificate.
	issuerRef?: null | {...}
	// In place of issuerRef: the Secret of a built-in CA that signs nothing else. With keptCA, the CA outlives the resource.
	ownCA?:  string
	keptCA?: bool
}

#Config: {
	component?: string
	annotations?: [string]: string
	// Gives config.cue the service's database, message queue, cache and Keystone login, as oslo.Input describes them.
	service?: string
	files!: [...#ConfigFile]
}

#ConfigFile: {
	name!: string

	// A file with fixed content has one of these: its text, a file of the chart, or data to write as JSON.
	text?: string
	from?: string
	json?: {...}

	// Any other file has a format, and is written from files.NAME in the chart's config.cue and from the user's options.
	format?: "oslo" | "policy" | "mariadb" | "text"
	// The folder in helm_builder/options with the known options. The default is the service, or else the chart's name.
	schema?: string
	// The input of config.cue. {secretKeyRef: {name, key}} and {configMapKeyRef: {name, key}} are replaced by their values.
	input?: {...}
	// The user's options, and the user's list of Secrets with options.
	options?: #Path
	secrets?: #Path
	// More of both. driver is a common.#DriverOptions block, whose options go into one section. So do those of
	// options, if section is set.
	further?: [...{options?: #Path, secrets?: #Path, driver?: #Path, section?: string}]
	// For a policy: the rules that a role passes, and those that it fails, whatever the user's rules say. Each rule has the
	// service's own check, which applies to everyone else unless the user gives another.
	role?: {name!: string, allow?: [string]: string, deny?: [string]: string}
}

#CephConfig: {
	// The client of ceph.conf and its keyring.
	client?: {user!: string, keySecret!: string, options?: #Path}
	// Further keyrings, by file name.
	keyrings?: null | {[string]: {user!: string, keySecret!: string}}
}

#PodTemplate: {
	// Gives the pods what an OpenStack service needs: the Secret SERVICE-config at /etc/SERVICE, a state folder, the trust
	// bundle, the tunnel to memcached, and tcpTimeouts.
	service?: string
	// The service has no policy file and no cache.
	withoutAPI?: bool
	// Makes Python programs give up their connections to a dead node within seconds. It sets PYTHONPATH.
	tcpTimeouts?: bool
	// The service's config file. The default is SERVICE.conf.
	configFile?: string
	// A key of images in releases.yaml. The default is the template's name.
	image?: string
	// The field with which users replace the image of Jobs. Other pods take the field image of their settings.
	jobImage?: #Path
	// The ID of the image's user.
	user!: int
	// The start of every command.
	commandPrefix?: [...string]
	env?: [...#Kubernetes]
	volumeMounts?: [...#Kubernetes]
	volumes?: [...#Kubernetes]
}

// A pod that runs one program with an entry of podTemplates.
#Program: {
	// The default is the chart's name.
	podTemplate?: string
	// The main container's name, by which users set its resources. The default follows from the entry's name.
	container?: string
	// The main container's requests, unless the user sets its resources.
	requests?: #Requests
	// The config Secret, in place of SERVICE-config.
	config?: string
	// An entry of cephConfigs. The command starts only if Ceph admits its client.
	ceph?: string
	// Connect to Neutron's OVN databases, at unix:/tmp/northbound.sock and unix:/tmp/southbound.sock.
	ovn?: bool
	// The resource's pods that have this field all run on one node, so that they can share a ReadWriteOnce volume.
	sameNode?: bool
	// For each NAME, mount the Secret CHART-NAME at /etc/windlass/NAME.
	mountSecrets?: [...string]
	// These are added to those of the pod template.
	env?: [...#Kubernetes]
	volumeMounts?: [...#Kubernetes]
	volumes?: [...#Kubernetes]
}

#Replicated: {
	#Metadata
	#Program
	wave!: _
	// The block with the user's replicas, resources, image and tolerations.
	settings!: #Path
	// The pods run on nodes with any of these labels.
	schedulingKeys!: [string, ...string]
	sidecars?: [...#Container]
}

// An HTTP API, with TLS sidecars, certificates, a Service, routes, monitors and a PodDisruptionBudget.
#API: {
	#Replicated

	// The default is the entry's name.
	serviceName?: string
	port!:        int
	// The default is /healthcheck.
	healthPath?: string
	// The API's entry in Keystone's catalog.
	catalog?: {name!: string, type!: string, description!: string, path?: string}
	// End the old pod before the new pod starts.
	recreate?: bool
	// The seconds that requests get to end in when a pod stops. Such requests may also keep every worker busy, so the pod
	// is restarted only after an hour with no answer.
	longRequestSeconds?: int

	// Run a WSGI module under uWSGI.
	wsgi?: {
		module!: string
		// By release, a script in /usr/bin, where the release lacks the module.
		scripts?: [string]: string
		flags?: [...string]
		// Load the module before the workers fork.
		preload?: bool
	}
	// Or run a command, which must listen on 127.0.0.1:8080.
	command?: [...string]
	if wsgi == _|_ {command!: _, requests!: _}
}

// Any other program that keeps running, with a PodDisruptionBudget.
#Worker: {
	#Replicated

	// The default is Deployment. The pods of a StatefulSet keep their host names.
	kind?: "Deployment" | "StatefulSet"
	// Tells apart several workers of one component.
	instance?: string
	// Fields that the settings get unless the user has set them.
	settingsDefaults?: {...}
	// In place of the replicas of the settings.
	replicas?: int
	command!: [string, ...string]
	privileged?: bool
	hostPID?:    bool
	ports?: [...#Kubernetes]
	// The pod is ready while it has a connection to this port, and says so over HTTP on its port 9200. The default is the message
	// queue's port. With 0, the pod is ready while its program runs.
	connectsTo?: int
	// A file that the program must also have created.
	readyFile?: string
	// Another startup and readiness probe.
	probe?: #Kubernetes
	// The default is 90.
	terminationGracePeriodSeconds?: int
	// A sidecar's port. When the pod stops, the main container runs for as long as that port has connections.
	drainPort?: int
}

#Batch: {
	#Program

	// The default is the entry's name, with "_" for "-".
	component?: string
	// In place of spec.jobs and spec.jobResources.
	settings?: #Path
	command!: [string, ...string]
	// Flags of `windlass-pod run`, for a command whose exit code needs interpreting.
	runFlags?: [...string]
	// An entry of apis, whose security context, tolerations and scheduling keys the pod gets.
	sameUserAndNodesAs?: string
}

// The fields transition, inputs, follows and report become the annotations of these names.
#Job: {
	#Batch
	transition!: "install" | "preflight" | "upgrade" | "change"
	wave!:       #Wave
	inputs?:     string
	follows?:    string
	report?:     true
	// The command is oslopolicy-validator. The Job exists only while this field has rules, and runs when they change.
	checksPolicy?: #Path
}

#CronJob: {
	#Batch
	schedule!: string
}

// The library adds the selector and the pod's security context. A Deployment or StatefulSet gets a PodDisruptionBudget. A
// DaemonSet is for a per-node kind: its one pod runs on the resource's node, in that node's network.
#Workload: {
	#Metadata
	kind!:     "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob"
	settings?: #Path
	schedulingKeys?: [...string]
	user!: int
	groups?: [...int]
	// For a DaemonSet: use the pod network, and not the node's.
	podNetwork?: bool
	// Mount an emptyDir in place of each claim in the user's extraVolumes.
	emptyClaims?: bool
	// Further fields of the workload's spec, of a CronJob's Job, and of the pod.
	spec!:    #Kubernetes
	jobSpec?: #Kubernetes
	podSpec?: #Kubernetes
	// The first container is the main one. It gets the user's image and extraVolumes.
	containers!: [#Container, ...#Container]
	volumes?: [...#Kubernetes]
}

#Container: {
	name!: string
	// A key of images in releases.yaml.
	image?:    string
	requests?: #Requests
	// A privileged container runs as root, unless it has a user.
	privileged?: bool
	user?:       int
	// Mount /windlass/windlass-pod and a /tmp. If any container of a workload has this, the first must have it too.
	windlassPod?: bool
	// For a sidecar: use the image, environment and mounts of the pod template.
	likeMain?: bool
	// Run HAProxy, with a further container that reloads it. The pod needs an emptyDir named haproxy-sockets.
	haproxy?: #HAProxy

	command?: [...string]
	args?: [...string]
	env?: [...#Kubernetes]
	ports?: [...#Kubernetes]
	volumeMounts?: [...#Kubernetes]
	startupProbe?:   #Kubernetes
	readinessProbe?: #Kubernetes
	livenessProbe?:  #Kubernetes
	lifecycle?:      #Kubernetes
}

#HAProxy: {
	// The path of haproxy.cfg, which gets port and metricsPort as ${PORT} and ${METRICS_PORT}.
	config!:      string
	port!:        int
	metricsPort!: int
	// The mount whose changes reload HAProxy.
	watch!: #Kubernetes
	// Where /.windlass/ready answers, and after how many failures the pod is not ready.
	healthPort!:     int
	healthScheme!:   "HTTP" | "HTTPS"
	healthFailures?: int
}

// A spec made of the fields of spec, then those of the block settings, then the resource's own fields named in inherit.
#NestedSpec: {
	spec?: {...}
	settings?: #Path
	inherit?: [...string]
	// Fields of settings that are for the chart itself.
	omit?: [...string]
}

// A resource of a per-node kind for each node with a scheduling key. The configTemplates of the settings vary it by node.
#NodeSet: {
	#NestedSpec
	kind!:     string
	wave!:     #Wave
	settings!: _
	schedulingKeys!: [string, ...string]
	// Another per-node kind, which must be ready on a node first.
	requires?:              string
	maxParallelMigrations?: int
	// A common.#Fencing block, for a kind with guests.
	fencing?: {...}
}

#Monitor: {
	#Metadata

	// The component of the pods.
	selects!: string
	port!:    int
	// The plural of a per-node kind, to scrape that kind's pods on all nodes in place of the resource's own.
	perNode?: string
	// Keep the metrics' own labels, such as service, where Prometheus has a label of the same name.
	honorLabels?: bool
	// For TLS: the name in the pods' certificate, and that certificate's Secret.
	serviceName?: string
	tlsSecret?:   string
}

// All ports are TCP. The kubelet's probes need no entry.
#NetworkPolicy: {
	annotations?: #Annotations
	// The component of the pods.
	selects!: string
	// These pods reach each other on every port.
	members?: bool
	// The ports that are open to all of the resource's pods, to the operator, and to every source.
	ownPorts?: [...int]
	operatorPorts?: [...int]
	openPorts?: [...int]
	// Admits the resource's own pods, those of the resource that it is nested in, and the user's peers.
	clients?: {
		port!: int
		// Ports for the user's peers alone.
		furtherPorts?: [...int]
		// Also admit each resource that has a login of this kind, whose field names the server.
		logins?: {kind!: string, field!: string}
		// The plurals of the kinds whose login is also used from the host's network. Such a login opens port to every source.
		hostNetwork?: [...string]
		// Per-node kinds whose pods are admitted by the login of their service, as NODES=SERVICE/COMPONENT with the two plurals.
		nodes?: [...=~"^[a-z0-9]+=[a-z0-9]+/[a-z0-9_]+$"]
		// Label selectors of further pods.
		pods?: [...#Kubernetes]
	}
}

#Object: {
	#Metadata
	#NestedSpec
	apiVersion!: string
	kind!:       string
	name!:       string
	// For a ConfigMap, in place of a spec.
	data?: [string]: string
	// For a Service: the component of its pods.
	selects?: string
}
