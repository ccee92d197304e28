package annotation

// Charts set these annotations in Chart.yaml.
const (
	// Group and Plural name the chart's kind, for the labels of its objects.
	Group  = "windlass.dev/group"
	Plural = "windlass.dev/plural"
	// UpgradeOrder is a whole number. Of the services of a namespace that are upgraded together, the lowest goes first.
	UpgradeOrder = "windlass.dev/upgrade-order"
	// ExpiringQueues lists the queues that the service's AMQPUser lets expire.
	ExpiringQueues = "windlass.dev/expiring-queues"
	// Notifies names the chart that reads the service's notifications, if the namespace has a resource of that chart.
	Notifies = "windlass.dev/notifies"
	// RotateOnce rotates the passwords of each resource that was installed before the chart had this value.
	RotateOnce = "windlass.dev/rotate-once"
)

// Charts set these annotations on any object. docs/reference/charts.md describes all annotations of this file.
const (
	// Wave is a whole number, 0 when absent.
	Wave = "windlass.dev/wave"
	// Optional leaves the object out while the cluster lacks its CRD. The value is "true", or the end of the path of the
	// fields that ask for the object, such as ingress.gateways.
	Optional = "windlass.dev/optional"
	// DataAt says in words where the service's data is, and DataField names the field of the spec that decides this.
	DataAt    = "windlass.dev/data-at"
	DataField = "windlass.dev/data-field"
	// LateWave is a later wave, in which a working object gets a version whose LateFor differs from the applied one.
	LateWave = "windlass.dev/late-wave"
	LateFor  = "windlass.dev/late-for"
	// NeededWave is a later wave, before which an install does not wait for the object.
	NeededWave = "windlass.dev/needed-wave"
)

// Charts set these annotations on Jobs.
const (
	// Transition says when the Job runs. The default is "change".
	Transition = "windlass.dev/transition"
	// Inputs is all that a change Job depends on. The default is the Job's whole spec.
	Inputs = "windlass.dev/inputs"
	// Follows names a credential whose change makes a change Job run again.
	Follows = "windlass.dev/follows"
	// Checks names the StatefulSet whose next image and Secrets a change Job tries out.
	Checks = "windlass.dev/checks"
	// Report says that the Job's termination message is an outcome.TestReport.
	Report = "windlass.dev/report"
)

// Charts set these annotations on workloads.
const (
	// SchedulingKeys lists node labels. A node needs any one of them to run the pods.
	SchedulingKeys = "windlass.dev/scheduling-keys"
	// StopWave is an earlier wave. An upgrade stops the workload, or suspends the CronJob, from that wave until its own.
	StopWave = "windlass.dev/stop-wave"
	// RestartWave is a later wave, in which an upgrade restarts the workload again, unless the upgrade has stopped it.
	RestartWave = "windlass.dev/restart-wave"
	// RestartOn lists the volumes whose content the pods read only at their start.
	RestartOn = "windlass.dev/restart-on"
	// Copy lists the volumes that mount immutable copies of a user's Secrets and ConfigMaps.
	Copy = "windlass.dev/copy"
	// AfterClients is OLD=NEW, two Secrets with a client certificate. A running workload gets its first pods with this
	// annotation once no pod mounts OLD without NEW.
	AfterClients = "windlass.dev/after-clients"
	// Members names the protocol of a clustered server's StatefulSet.
	Members = "windlass.dev/members"
	// WantedMembers is the number of members that the spec asks for.
	WantedMembers = "windlass.dev/wanted-members"
	// MembersCertificate names the TLS Secret with which the members serve their reports.
	MembersCertificate = "windlass.dev/members-certificate"
	// Migration names the one-way migration of the members' data that the spec asks for.
	Migration = "windlass.dev/migration"
	// NeedsMigration is FIELD=MIGRATION: a migration that must precede an upgrade to this release, and the field that asks for it.
	NeedsMigration = "windlass.dev/needs-migration"
)

// Charts set these annotations on Secrets.
const (
	// Config marks a config Secret. The config hook replaces the value by the Secret's name in the chart.
	Config = "windlass.dev/config"
	// Layered lists the keys that hold the layers of a file in place of its text.
	Layered = "windlass.dev/layered"
	// Password names the key that gets a generated password.
	Password = "windlass.dev/password"
	// RandomBytes gives that key this many random bytes in URL-safe base64, in place of a password.
	RandomBytes = "windlass.dev/random-bytes"
	// Generation is a number. The password is replaced when the number rises.
	Generation = "windlass.dev/generation"
	// StagedFor is the plural of a kind whose config files have the password. The Secret then also has the next password, and
	// the earlier ones for as long as such a file needs them, for a server that accepts them all.
	StagedFor = "windlass.dev/staged-for"
	// Irreplaceable says that data is lost with the Secret, so a missing Secret is not generated again.
	Irreplaceable = "windlass.dev/irreplaceable"
	// Disposable lets the operator delete the Secret once the chart no longer renders it.
	Disposable = "windlass.dev/disposable"
	// FernetKeys asks for a Fernet key repository, which is rotated on RotationSchedule.
	FernetKeys       = "windlass.dev/fernet-keys"
	RotationSchedule = "windlass.dev/rotation-schedule"
	// KeepSeconds is how long the data that a key has encrypted stays valid.
	KeepSeconds = "windlass.dev/keep-seconds"
	// KeepKeys is the minimum number of keys that a rotation leaves.
	KeepKeys = "windlass.dev/keep-keys"
)

// Charts set these annotations on NetworkPolicies.
const (
	// Clients makes the operator set the peers of the last rule. The value is "known", or "namespace" to admit the whole
	// namespace if a client is unknown.
	Clients = "windlass.dev/clients"
	// LoginKind is KIND.FIELD: the kind of the server's logins, and the field of their spec that names the server.
	LoginKind = "windlass.dev/login-kind"
	// WhileOnNodes names the Secret of a Certificate with RotateCA. The policy exists only while that rotation waits for the nodes.
	WhileOnNodes = "windlass.dev/while-on-nodes"
	// HostNetworkClients lists the plurals of the kinds whose login is also used from the host's network.
	HostNetworkClients = "windlass.dev/host-network-clients"
	// NodeClients lists, as NODES=SERVICE/COMPONENT, the plural of a per-node kind, and the service's login that admits all pods of that kind.
	NodeClients = "windlass.dev/node-clients"
)

// OVNClientLabel marks the pods that the NetworkPolicies of OVN's databases admit.
const OVNClientLabel = "windlass.dev/ovn-client"

// SameNodeLabel marks the pods of a resource that must share a node.
const SameNodeLabel = "windlass.dev/same-node"

// Charts set these annotations on other objects.
const (
	// Claim on a PersistentVolumeClaim names the block of the spec that has its size, storage class and access mode.
	Claim = "windlass.dev/claim"
	// BuiltInCA on a Certificate is "true" for the namespace's built-in CA, or names the Secret of a separate CA.
	BuiltInCA = "windlass.dev/built-in-ca"
	// KeptCA on a Certificate keeps its separate CA, because something that outlives the resource trusts that CA.
	KeptCA = "windlass.dev/kept-ca"
	// RotateCA on a Certificate gives its separate CA a new key for each new value, once no pod in a node's own network mounts
	// the Certificate's Secret.
	RotateCA = "windlass.dev/rotate-ca"
	// Trust on a ConfigMap or Secret lists TLS Secrets, and other bundles as configmap/NAME, whose CAs the object gets.
	Trust = "windlass.dev/trust"
	// SpecPath on a nested resource is the field of the parent that its spec comes from.
	SpecPath = "windlass.dev/spec-path"
	// Dispensable on a nested resource says that the parent is available without it.
	Dispensable = "windlass.dev/dispensable"
	// NeededByGuests on a resource of a Cloud says that its removal from the Cloud needs a confirmation.
	NeededByGuests = "windlass.dev/needed-by-guests"
	// Unversioned on a MySQLUser says that its schema does not decide the parent's installed release.
	Unversioned = "windlass.dev/unversioned"
)
