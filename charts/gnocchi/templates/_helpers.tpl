{{/* "true" if the measures are on a ReadWriteOnce volume. Takes the root. */}}
{{- define "gnocchi.onOneNode" -}}
{{ if eq ((.Values.backends.file).accessMode | default "") "ReadWriteOnce" }}true{{ end }}
{{- end }}

{{/* The fields of a pod that reads or writes measures. Takes the root. */}}
{{- define "gnocchi.storage" -}}
{{- if .Values.backends.ceph }}
ceph: gnocchi-ceph
{{- else if hasKey .Values.backends "file" }}
sameNode: {{ include "gnocchi.onOneNode" . | empty | not }}
volumeMounts: [{name: measures, mountPath: /var/lib/gnocchi/measures}]
volumes: [{name: measures, persistentVolumeClaim: {claimName: {{ include "library.name" . }}-measures}}]
{{- end }}
{{- end }}
