{{/* How Glance's programs run. Only the API adds the stores. */}}
{{- define "glance.process" -}}
{{ include "library.process" (dict "root" . "id" 10008 "file" "glance-api.conf") }}
{{- end }}
