{{/* Takes root and component, and instance where there are several. These labels are also every selector, so they never change. */}}
{{- define "library.labels" -}}
state.yaook.cloud/parent-group: {{ index .root.Chart.Annotations "windlass.dev/group" }}
state.yaook.cloud/parent-plural: {{ index .root.Chart.Annotations "windlass.dev/plural" }}
state.yaook.cloud/parent-name: {{ include "library.name" .root | quote }}
state.yaook.cloud/component: {{ .component }}
{{- with .instance }}
state.yaook.cloud/instance: {{ quote . }}
{{- end }}
{{- end }}

{{/*
The metadata of any object. Takes root, name and component, and optionally wave, labels, annotations, and asks: requests to
the hooks, by their name under windlass.dev/. An empty ask is left out.
*/}}
{{- define "library.metadata" -}}
metadata:
  name: {{ .name | quote }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "library.labels" . | nindent 4 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations:
    windlass.dev/wave: {{ .wave | default 0 | quote }}
    {{- range $name, $value := .asks }}
    {{- if $value }}
    windlass.dev/{{ $name }}: {{ $value | quote }}
    {{- end }}
    {{- end }}
    {{- with .annotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{/* Users' text for an env value or an argument, where Kubernetes would expand $(NAME). */}}
{{- define "library.literal" -}}
{{ . | replace "$" "$$" | quote }}
{{- end }}
