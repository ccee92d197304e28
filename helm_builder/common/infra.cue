package common

#Database: {
	#Workload

	// Number of database servers. One runs, whatever is asked for.
	replicas: *1 | int & >=1 & <=9 @unused("replication is not available, so one member runs")
	// Size of each member's volume. It can grow where the StorageClass allows, and never shrinks.
	storageSize: *"8Gi" | #Quantity @format(size)
	// StorageClass of the volumes. The cluster's default when left out. Fixed once a volume exists.
	storageClassName?: #ObjectName
	// Seconds after which the proxy closes a silent connection. Keep connection_recycle_time below it.
	timeoutClient: *300 | int & >=10 & <=2000000
	// Count the database as healthy while a node is down.
	tolerateNodeDown: *false | bool @unused("one member cannot outlast its node")
	// Options of the server, by section. Changing one restarts it.
	mysqlConfig?: {
		// Options of the server.
		mysqld?: [string]: _
		// Options of the server and its command-line clients.
		"client-server"?: [string]: _
		// Options of the replication.
		galera?: {[string]: _} @unused("replication is not available")
		// Options of the state transfer.
		sst?: {[string]: _} @unused("replication is not available")
	}
	// Requests and limits, by container.
	resources?: {
		// The database server.
		"mariadb-galera"?: #Resources
		// Takes backups.
		"backup-creator"?: #Resources @unused("there is no such container")
		// Uploads backups.
		"backup-shifter"?: #Resources @unused("there is no such container")
		// Exports metrics.
		"mysqld-exporter"?: #Resources @unused("there is no such container")
		// Probes the replication ports.
		"replication-ports-blackbox-exporter"?: #Resources @unused("there is no such container")
	}
	// HAProxy, through which clients reach the database.
	proxy: {
		#Workload

		// Number of pods.
		replicas: *2 | int & >=1 & <=100
		// Requests and limits, by container.
		resources?: {
			// The proxy.
			haproxy?: #Resources
			// Loads a changed configuration into the proxy.
			"service-reload"?: #Resources
			// Builds the proxy's trust store.
			"create-ca-bundle"?: #Resources @unused("the proxy passes TLS through and needs no such container")
		}
	}
	// Backups of the database.
	backup?: #Backup @unused("NO BACKUPS ARE TAKEN")
}

#Backup: {
	// When to take a backup, in cron's format.
	schedule!: #Cron
	// Also write an SQL dump.
	mysqldump?: bool
	// Number of backups that stay in the cluster, as a string.
	warmKeepMax?: string & =~"^[0-9]+$" @hint("Give a whole number in quotes.")
	// Where to copy the backups.
	targets?: {
		// An S3 bucket.
		s3?: {
			// URL of the store.
			endpoint!: string
			// Name of the bucket.
			bucket!: string
			// Secret with the access keys.
			credentialRef!: #Reference
		}
	}
}

#Memcached: {
	#Workload

	// Number of servers. Clients list every one, so a change rolls them too.
	replicas: *3 | int & >=1 & <=100
	// MiB that each server may fill.
	memory: *512 | int & >=16 & <=1048576
	// Connections that each server accepts.
	connections: *1024 | int & >=32 & <=1000000
	// Requests and limits, by container.
	resources?: {
		// The cache server.
		memcached?: #Resources
	}
}
