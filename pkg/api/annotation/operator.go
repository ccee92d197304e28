package annotation

// The operator sets these annotations on the objects of a release.
const (
	// Hash is the digest of an object as applied, or of a CRD's spec. On a CRD, it also marks the CRD as windlass's.
	Hash = "windlass.dev/hash"
	// Release on a workload is the OpenStack release that the workload runs.
	Release = "windlass.dev/release"
	// Stopped marks a workload that an upgrade has stopped.
	Stopped = "windlass.dev/stopped"
	// Outdated on a NodeSet says that its parent has another spec for it, which waits for an earlier wave.
	Outdated = "windlass.dev/outdated"
	// RestartedFor on a pod template names the upgrade that has restarted the pods in their RestartWave.
	RestartedFor = "windlass.dev/restarted-for"
	// MountedContent on a pod template is the digest of the volumes that RestartOn lists.
	MountedContent = "windlass.dev/mounted-content"
	// Confirmed on a NodeSet and its resources passes on the parent's last use of Confirm.
	Confirmed = "windlass.dev/confirmed"
	// PasswordRevision on a nested user changes with the password. The user's status repeats the value once the server
	// has that password.
	PasswordRevision = "windlass.dev/password-revision"
)

// The operator sets these annotations on the Jobs that it starts, to record their results in the ledger.
const (
	Job      = "windlass.dev/job"
	Run      = "windlass.dev/run"
	Purpose  = "windlass.dev/purpose"
	Commits  = "windlass.dev/commits"
	Revision = "windlass.dev/revision"
)

// The operator sets these annotations on credentials and certificates.
const (
	// KeyHistory is stored on the Secret of a key repository, so that the keys and their history change in one write.
	KeyHistory = "windlass.dev/key-history"
	// Rotated on the Secret of a CA is the last value of Rotate that has been carried out.
	Rotated = "windlass.dev/rotated"
	// RotatedFor on the Secret of a CA is the last value of RotateCA that has been carried out.
	RotatedFor = "windlass.dev/rotated-for"
	// ChangedAt is the time at which a certificate or CA was last changed.
	ChangedAt = "windlass.dev/changed-at"
	// SuppliedCA is the fingerprint of the ca.crt that the operator has added to a Secret from cert-manager.
	SuppliedCA = "windlass.dev/supplied-ca"
	// Leaving on a trust bundle says when each CA that is no longer wanted will be removed.
	Leaving = "windlass.dev/leaving"
)

// The operator sets these annotations to keep the state of its other controllers.
const (
	// Order on the pod of a clustered server says what the member must do. The annotation outlasts a restart of the
	// container, so an order that must be carried out only once has to name something from the member's report.
	Order = "windlass.dev/order"
	// RestartPermit on a per-node resource allows the one restart that status.node.pendingRestart names.
	RestartPermit = "windlass.dev/turn"
	// DrainOrder on a per-node resource says whether and why its node must be drained.
	DrainOrder = "windlass.dev/drain-order"
	// ReportedDown on a per-node resource names the OpenStack service that reports the node as down.
	ReportedDown = "windlass.dev/reported-down"
	// Fencing on a hypervisor's resource says in words how far its fencing has come.
	Fencing = "windlass.dev/fencing"
	// NodeKeys on a per-node resource has the scheduling keys that its node had. These keys still choose the resource's
	// templates and budget while the node is being removed.
	NodeKeys = "windlass.dev/node-keys"
	// InKeystone says what a resource has created in Keystone, and must remove when its spec changes.
	InKeystone = "windlass.dev/in-keystone"
	// Purge on a KeystoneUser asks the operator to delete a user for `windlass purge`, which may have no route to Keystone.
	Purge = "windlass.dev/purge"
	// Login is the SERVER/USER that a resource has created, and must drop when its spec changes.
	Login = "windlass.dev/login"
	// OldPassword on a nested MySQLUser says that its earlier password stays valid. The user sets the annotation before it
	// changes its password, and the parent removes the annotation once no pod has the earlier password.
	OldPassword = "windlass.dev/old-password"
	// Stage on a MySQLRestore is STAGE/DIGEST: how far the restore has come, and with which spec. The stage is not in the
	// status, so that a copy of a finished restore does not run again. On a MySQLBackup, it marks the backup that has the volume.
	Stage = "windlass.dev/stage"
	// BackupID on the MySQLBackups of one upgrade is the ID that they share.
	BackupID = "windlass.dev/backup-id"
	// Backups on the PersistentVolumeClaim for backups lists the good backups, so the list lasts as long as the volume.
	Backups = "windlass.dev/backups"
	// Holders on the operator's Lease lists the kinds and namespaces of each operator process, as JSON.
	Holders = "windlass.dev/holders"
)

// The operator sets these labels.
const (
	// KeptLabel marks an object that outlives its resource, and that only a purge deletes.
	KeptLabel = "windlass.dev/kept"
	// RunLabel on a pod names its Job. Unlike the owner reference, the label stays when the Job is deleted.
	RunLabel = "windlass.dev/run"
	// BuiltInCALabel marks the TLS Secrets that a rotation of their CA waits for.
	BuiltInCALabel = "windlass.dev/built-in-ca"
	// SharesNodeLabel on a member of a clustered server leaves the member out of the spread over the nodes, while a member waits
	// to return to its volume.
	SharesNodeLabel = "windlass.dev/shares-node"
	// ContentLabel on a Helm revision is the digest of the manifest and the values that the revision tried to apply.
	ContentLabel = "windlass.dev/content"
)

// The operator sets these finalizers.
const (
	// LedgerFinalizer keeps a Job until the ledger has its result.
	LedgerFinalizer = "windlass.dev/ledger"
	// DropLoginFinalizer keeps a MySQLUser or AMQPUser until its login is dropped.
	DropLoginFinalizer = "windlass.dev/drop-login"
	// LeaveKeystoneFinalizer keeps a resource until what InKeystone names has been removed.
	LeaveKeystoneFinalizer = "windlass.dev/leave-keystone"
	// LeaveCloudFinalizer keeps a drained per-node resource until OpenStack has forgotten its node. A resource
	// that was not drained for removal has no finalizer, and OpenStack is not told of its deletion.
	LeaveCloudFinalizer = "windlass.dev/leave-cloud"
)
