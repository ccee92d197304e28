{{- $apiKeys := list "any.yaook.cloud/api" "gnocchi.yaook.cloud/api" "gnocchi.yaook.cloud/gnocchi-any-service" }}
podTemplates:
  gnocchi:
    service: gnocchi
    user: 10022
    jobImage: spec.api.image
    # Many stores other than Amazon's refuse the checksums that boto3 would add.
    env: [{name: AWS_REQUEST_CHECKSUM_CALCULATION, value: when_required}]

# The API keeps taking measures during an upgrade.
apis:
  gnocchi-api:
    component: api_deployment
    wave: 40
    settings: spec.api
    schedulingKeys: {{ toJson $apiKeys }}
    port: 8041
    wsgi: {module: gnocchi.rest.wsgi}
    catalog: {name: gnocchi, type: metric, description: Metrics}
    {{- include "gnocchi.storage" . | nindent 4 }}

workers:
  gnocchi-metricd:
    component: metricd
    wave: 35
    annotations: {windlass.dev/stop-wave: "16"}
    settings: spec.metricd
    {{- if include "gnocchi.onOneNode" . }}
    schedulingKeys: {{ toJson $apiKeys }}
    {{- else }}
    schedulingKeys: [gnocchi.yaook.cloud/metricd, gnocchi.yaook.cloud/gnocchi-any-service]
    {{- end }}
    command: [gnocchi-metricd]
    # Ready while it can take its locks in memcached.
    connectsTo: 11211
    requests: {cpu: 20m, memory: 320Mi}
    {{- include "gnocchi.storage" . | nindent 4 }}
