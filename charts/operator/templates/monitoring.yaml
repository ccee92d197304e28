{{- with .Values.monitoring }}
{{- $labels := merge (include "operator.labels" $ | fromYaml) (.labels | default dict) }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $.Release.Name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "operator.selector" $ | nindent 6 }}
  # The alerts find the operator by this, whatever the release's name.
  jobLabel: app.kubernetes.io/name
  endpoints:
    - port: metrics
      # The label namespace is that of the resource which a series is about.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $.Release.Name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-dashboard
  namespace: {{ $.Release.Namespace }}
  labels: {{- merge (include "operator.labels" $ | fromYaml) (.dashboard.labels | default dict) | toYaml | nindent 4 }}
data:
  windlass.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- end }}
