{{/* The metrics Service and the ServiceMonitor of pods with one port for metrics. Takes an entry of monitors. */}}
{{- define "library.monitor" -}}
{{ include "library.metricsService" (set . "ports" (dict "metrics" .port)) }}
---
{{- with .tlsSecret }}{{ $_ := set $ "ca" (dict "secret" (dict "name" . "key" "ca.crt")) }}{{ end }}
{{ include "library.serviceMonitor" (set . "portName" "metrics") }}
{{- end }}

{{/*
A headless Service NAME-metrics. It keeps the metrics off the Service that clients use, which users may expose. Takes root,
name, selects (the pods' component), wave and ports (numbers by name), and optionally perNode.
*/}}
{{- define "library.metricsService" -}}
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" .root "name" (print .name "-metrics") "component" (print .selects "_metrics") "wave" .wave) }}
spec:
  clusterIP: None
  selector:
    {{- with .perNode }}
    state.yaook.cloud/parent-plural: {{ . }}
    state.yaook.cloud/component: {{ $.selects }}
    {{- else }}
    {{- include "library.labels" (dict "root" .root "component" .selects) | nindent 4 }}
    {{- end }}
  ports:
    {{- range $name, $port := .ports }}
    - {name: {{ $name }}, port: {{ $port }}}
    {{- end }}
{{- end }}

{{/*
A ServiceMonitor for one port of a library.metricsService. Takes root, name, component, selects, wave and portName. For TLS it
takes serviceName (the name in the pods' certificate) and ca (a key selector).
*/}}
{{- define "library.serviceMonitor" -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "library.metadata" (set . "labels" (.root.Values.serviceMonitor).additionalLabels) }}
    windlass.dev/optional: serviceMonitor
spec:
  selector:
    matchLabels:
      {{- include "library.labels" (dict "root" .root "component" (print .selects "_metrics")) | nindent 6 }}
  endpoints:
    - port: {{ .portName }}
      {{- if .honorLabels }}
      honorLabels: true
      {{- end }}
      {{- if .ca }}
      scheme: https
      tlsConfig:
        serverName: {{ .serviceName }}.{{ .root.Release.Namespace }}.svc
        ca: {{ toJson .ca }}
      {{- end }}
{{- end }}
