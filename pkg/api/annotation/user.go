// Package annotation declares every annotation, label and finalizer whose name begins with windlass.dev/. Users, charts
// and stored objects have these names, so none of them can change. The files group them by who sets them.
package annotation

// Prefix begins every name in this package.
const Prefix = "windlass.dev/"

// Users set these annotations on a resource.
const (
	// AllowUpgrade confirms one upgrade that OpenStack does not support, such as "2025.1-to-2026.2".
	AllowUpgrade = "windlass.dev/allow-upgrade"
	// Confirm lists the dangerous changes that may be made, as their refusals name them. Each entry counts once.
	Confirm = "windlass.dev/confirm"
	// SkipBackup names one upgrade that may start without a backup.
	SkipBackup = "windlass.dev/skip-backup"
	// PauseUpgrade, with any value, keeps an upgrade from going beyond its preflight checks.
	PauseUpgrade = "windlass.dev/pause-upgrade"
	// DatabaseRelease is the release of a restored database, or "none" for an empty database. Text after a slash is
	// ignored, so that the same release can be named a second time.
	DatabaseRelease = "windlass.dev/database-release"
	// Rotate requests new passwords, or on the Secret of a CA, a new key. Each new value is one request.
	Rotate = "windlass.dev/rotate"
	// RotateKeys requests a rotation of the Fernet keys. Each new value is one request.
	RotateKeys = "windlass.dev/rotate-keys"
	// Bootstrap chooses the Galera member to start the cluster from, as ORDINAL@OUTAGE. The status offers the value.
	Bootstrap = "windlass.dev/bootstrap"
	// Refound gives up an OVSDB cluster that has lost its majority for good. The value is the cluster's ID, so the
	// annotation takes effect once.
	Refound = "windlass.dev/refound"
)

// Users set these annotations on a NovaComputeNode, and not on its Node, which the node itself can edit. Each new value is one
// request, and the operator removes the annotation once the ledger has the request.
const (
	// Fence powers the node off and evacuates its guests. A value that ends in PoweredOff says that the node is off already.
	Fence      = "windlass.dev/fence"
	PoweredOff = "/powered-off"
	// Unfence lets a fenced node take guests again.
	Unfence = "windlass.dev/unfence"
)

// MigrationAddress on a Node is the address at which the hypervisor receives migrations.
const MigrationAddress = "windlass.dev/migration-address"

// Users set these annotations on a Node, with any value.
const (
	// Drain keeps the node free of guests and routers.
	Drain = "windlass.dev/drain"
	// Skip marks the node as dead. The operator then neither counts the node nor waits for it.
	Skip = "windlass.dev/skip"
)
