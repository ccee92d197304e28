{{/* Renders one of the library's database templates for PowerDNS. Takes the root and the template's name, as a list. */}}
{{- define "designate.powerdnsDatabase" -}}
{{ include "library.secondDatabase" (dict "root" (first .) "name" "powerdns" "template" (last .)) }}
{{- end }}

{{- define "designate.apiKeySecret" -}}
{{ include "library.name" . }}-powerdns-api-key
{{- end }}

{{/* What config.cue needs beside the library's input. Takes the root. */}}
{{- define "designate.input" -}}
deletionDays: {{ .Values.databaseCleanup.deletionTimeRange | int }}
nsRecords: {{ toJson .Values.nsRecords }}
powerdns:
  database:
    {{- include "designate.powerdnsDatabase" (list . "library.databaseInput") | nindent 4 }}
  apiKey:
    secretKeyRef: {name: {{ include "designate.apiKeySecret" . }}, key: password}
  apiHost: designate-powerdns-control.{{ .Release.Namespace }}.svc
{{- end }}

{{/* A config Secret with files that config.cue writes whole. Takes root, name and files. */}}
{{- define "designate.textFiles" -}}
{{ include "library.secret" (dict "root" .root "name" .name "component" "config"
     "asks" (dict "config" true "layered" (join "," .files))) }}
stringData:
  {{- range .files }}
  {{ . }}: |
    format: text
    chart: designate
    file: {{ . }}
    input:
      {{- include "library.configInput" $.root | nindent 6 }}
      {{- include "designate.input" $.root | nindent 6 }}
  {{- end }}
{{- end }}

{{/* How Designate's programs run. Takes root, and optionally with: the Secrets designate-NAME to mount at /etc/windlass/NAME. */}}
{{- define "designate.process" -}}
{{- $mounts := list }}
{{- $volumes := list }}
{{- range .with }}
{{- $mounts = append $mounts (printf "- {name: %s, mountPath: /etc/windlass/%s}" . .) }}
{{- $volumes = append $volumes (include "library.secretVolume" (list . (print "designate-" .))) }}
{{- end }}
{{- include "library.process" (dict "root" .root "id" 10011 "mounts" (join "\n" $mounts) "volumes" (join "\n" $volumes)) }}
{{- end }}
