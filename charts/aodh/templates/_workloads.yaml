podTemplates:
  aodh: {service: aodh, user: 10024, jobImage: spec.api.image}

# An upgrade stops all pods while the schema is migrated.
apis:
  aodh-api:
    component: api_deployment
    wave: 40
    annotations: {windlass.dev/stop-wave: "16"}
    settings: spec.api
    schedulingKeys: [any.yaook.cloud/api, alarming.yaook.cloud/aodh-api, alarming.yaook.cloud/aodh-any-service]
    port: 8042
    wsgi: {module: aodh_wsgi, flags: [--pythonpath=/etc/windlass/application]}
    mountSecrets: [application]
    catalog: {name: aodh, type: alarming, description: Alarms}

workers:
  # Several evaluators share the alarms through the database.
  aodh-evaluator:
    component: evaluator
    wave: 35
    annotations: {windlass.dev/stop-wave: "16"}
    settings: spec.evaluator
    schedulingKeys: [alarming.yaook.cloud/aodh-evaluator, alarming.yaook.cloud/aodh-any-service]
    command: [aodh-evaluator]
    connectsTo: 3306
  aodh-listener:
    component: listener
    wave: 35
    annotations: {windlass.dev/stop-wave: "16"}
    settings: spec.listener
    schedulingKeys: [alarming.yaook.cloud/aodh-listener, alarming.yaook.cloud/aodh-any-service]
    command: [aodh-listener]
  aodh-notifier:
    component: notifier
    wave: 35
    annotations: {windlass.dev/stop-wave: "16"}
    settings: spec.notifier
    schedulingKeys: [alarming.yaook.cloud/aodh-notifier, alarming.yaook.cloud/aodh-any-service]
    command: [python3, /etc/windlass/launcher/notifier.py]
    mountSecrets: [launcher]
    env:
      - {name: ALLOWED_NETWORKS, value: {{ .Values.notifier.allowedNetworks | default list | join " " | quote }}}
      - {name: DENIED_NETWORKS, value: {{ .Values.notifier.deniedNetworks | default list | join " " | quote }}}
      - {name: POD_IPS, valueFrom: {fieldRef: {fieldPath: status.podIPs}}}
      - {{ include "library.nodeIP" . }}
{{- if .Values.listener.replicas }}

# Ceilometer begins to send events once this ConfigMap exists.
objects:
  - apiVersion: v1
    kind: ConfigMap
    name: aodh-notifications
    component: notifications
    wave: 36
    data: {{ include "library.notificationsDestination" (list . "alarm.all") }}
{{- end }}
