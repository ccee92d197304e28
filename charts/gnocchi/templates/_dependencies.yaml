databases:
  gnocchi: {settings: spec.database}
memcached: {settings: spec.memcached}
keystoneUsers:
  gnocchi:
    spec: {roles: [{name: service, project: service}]}
trustBundles:
  gnocchi-ca-certificates: {}

objects:
  # Ceilometer waits for this ConfigMap, which comes after the API's entry in the catalog.
  - {apiVersion: v1, kind: ConfigMap, name: gnocchi-ready, component: ready, wave: 42, data: {resource: {{ include "library.name" . | quote }}}}
  {{- if hasKey .Values.backends "file" }}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    name: {{ include "library.name" . }}-measures
    component: measures
    annotations: {windlass.dev/claim: spec.backends.file}
    spec:
      {{- include "library.sharedClaimSpec" .Values.backends.file | nindent 6 }}
  {{- end }}
