{{/*
A headless Service NAME-metrics, which keeps metrics off the Service that clients use and users may expose. Takes root,
name, component (the pods'), wave and ports (numbers by name).
*/}}
{{- define "library.metricsService" -}}
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" .root "name" (printf "%s-metrics" .name)
     "component" (printf "%s_metrics" .component) "wave" .wave) }}
spec:
  clusterIP: None
  selector:
    {{- include "library.labels" . | nindent 4 }}
  ports:
    {{- range $name, $port := .ports }}
    - {name: {{ $name }}, port: {{ $port }}}
    {{- end }}
{{- end }}

{{/*
A ServiceMonitor for one port of a library.metricsService. Takes root, name, monitor (its own component), component (the
pods'), wave and port (a name), and for TLS service (whose certificate the pods show) and ca (a key selector).
*/}}
{{- define "library.serviceMonitor" -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "library.metadata" (dict "root" .root "name" .name "component" .monitor "wave" .wave
     "labels" (.root.Values.serviceMonitor).additionalLabels "asks" (dict "optional" "serviceMonitor")) }}
spec:
  selector:
    matchLabels:
      {{- include "library.labels" (dict "root" .root "component" (printf "%s_metrics" .component)) | nindent 6 }}
  endpoints:
    - port: {{ .port }}
      {{- if .ca }}
      scheme: https
      tlsConfig:
        serverName: {{ .service }}.{{ .root.Release.Namespace }}.svc
        ca: {{ toJson .ca }}
      {{- end }}
{{- end }}

{{/*
The Service and the monitor of pods with one port for metrics. Takes root, name, monitor, component, wave and port (a
number), and for TLS service and secret (the certificate's).
*/}}
{{- define "library.monitor" -}}
{{ include "library.metricsService" (merge (dict "ports" (dict "metrics" .port)) .) }}
---
{{ include "library.serviceMonitor" (merge (dict "port" "metrics"
     "ca" (and .secret (dict "secret" (dict "name" .secret "key" "ca.crt")))) .) }}
{{- end }}
