databases:
  glance: {settings: spec.database}
notifications: {}
memcached: {settings: spec.memcached}
keystoneUsers:
  glance:
    spec: {roles: [{name: service, project: service}]}
trustBundles:
  glance-ca-certificates: {}

{{- if hasKey .Values.backends "file" }}
objects:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    name: {{ include "library.name" . }}-images
    component: images
    annotations: {windlass.dev/claim: spec.backends.file}
    spec:
      {{- include "library.sharedClaimSpec" .Values.backends.file | nindent 6 }}
{{- end }}
