{{- $destination := include "library.notificationsDestination" (list . "notifications") }}
podTemplates:
  ceilometer: {service: ceilometer, withoutAPI: true, user: 10023, jobImage: spec.notification.image}

workers:
  ceilometer-notification:
    component: notification
    wave: 35
    settings: spec.notification
    schedulingKeys: [ceilometer.yaook.cloud/ceilometer-notification, ceilometer.yaook.cloud/ceilometer-any-service]
    command: [python3, /etc/windlass/pipelines/notification_agent.py]
    config: ceilometer-notification-config
    mountSecrets: [pipelines]
  ceilometer-central:
    component: central
    wave: 36
    settings: spec.central
    schedulingKeys: [ceilometer.yaook.cloud/ceilometer-central, ceilometer.yaook.cloud/ceilometer-any-service]
    command: [ceilometer-polling, --polling-namespaces, central]
    mountSecrets: [polling]
    # The agent connects to the broker only when it has something to send.
    connectsTo: 0

# The other services begin to send notifications once this ConfigMap exists, and so only after the agent that reads them is ready.
objects:
  - {apiVersion: v1, kind: ConfigMap, name: ceilometer-notifications, component: notifications, wave: 36, data: {{ $destination }}}

# The pod of each hypervisor is in charts/ceilometer-compute.
nodeSets:
  ceilometer-compute:
    kind: CeilometerComputeNode
    wave: 42
    settings: spec.ceilometerCompute
    schedulingKeys: [compute.yaook.cloud/hypervisor]
    inherit: [pollingInterval, images, imagePullSecrets]
    spec:
      targetRelease: {{ include "library.release" . | quote }}
      passwordGeneration: {{ include "library.passwordGeneration" . }}
      notifications: {{ $destination }}
