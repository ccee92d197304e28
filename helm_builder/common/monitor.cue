package common

#Monitored: {
	// Settings for the ServiceMonitors, which are made where the cluster has the Prometheus operator's CRD.
	serviceMonitor?: {
		// Labels for the monitors, those of nested servers included, by which a Prometheus can select them.
		additionalLabels?: {[string]: string} @format(labels)
	} @unconfirmed()
}
