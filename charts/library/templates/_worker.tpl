{{/* The pods of a program other than an API, and their PodDisruptionBudget. Takes an entry of workers. */}}
{{- define "library.worker" -}}
{{- with .settingsDefaults }}{{ $_ := set $ "settings" (deepCopy $.settings) }}{{ include "library.setDefaults" (list $.settings .) }}{{ end }}
{{- include "library.setDefaults" (list . (dict "kind" "Deployment" "container" .name "spread" true "replicas" (dig "replicas" 1 .settings)
      "terminationGracePeriodSeconds" 90 "requests" (dict "cpu" "20m" "memory" "192Mi") "connectsTo" 5671)) }}
{{- $probe := .probe | default (dict "httpGet" (dict "port" 9200 "path" "/ready")) }}
{{- $connected := .connectsTo | empty | ternary "" (printf "--connected=%d" (int .connectsTo)) }}
{{- $created := .readyFile | empty | ternary "" (print "--socket=" .readyFile) }}
{{- include "library.usePodTemplate" . -}}
apiVersion: apps/v1
kind: {{ .kind }}
{{ include "library.metadata" . }}
spec:
  replicas: {{ int .replicas }}
  revisionHistoryLimit: 2
  {{- if eq .kind "StatefulSet" }}
  serviceName: {{ .name }}
  podManagementPolicy: Parallel
  {{- else }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- end }}
  selector:
    matchLabels:
      {{- include "library.labels" . | nindent 6 }}
  template:
    {{- include "library.pod" . | nindent 4 }}
      terminationGracePeriodSeconds: {{ int .terminationGracePeriodSeconds }}
      {{- if .hostPID }}
      hostPID: true
      {{- end }}
      initContainers:
        {{- include "library.installer" .main | nindent 8 }}
      containers:
        {{- include "library.container" .main | nindent 8 }}
          command:
            - tini
            - --
            {{- if not .probe }}
            {{- include "library.items" (compact (list "/windlass/windlass-pod" "watch" "--health-port=9200" $connected $created "--")) | indent 12 }}
            {{- end }}
            {{- include "library.command" . | indent 12 }}
          env:
            {{- include "library.env" . | indent 12 }}
          {{- with .ports }}
          ports: {{ toJson . }}
          {{- end }}
          {{- /* There is no liveness probe: a restart does not bring back a broker, and a process that fails exits. */}}
          startupProbe: {{ merge (dict "periodSeconds" 3 "timeoutSeconds" 10 "failureThreshold" 400) $probe | toJson }}
          readinessProbe: {{ merge (dict "periodSeconds" 20 "timeoutSeconds" 10) $probe | toJson }}
          {{- with .drainPort }}
          lifecycle: {preStop: {exec: {command: [/windlass/windlass-pod, drain, {{ quote . }}]}}}
          {{- end }}
          volumeMounts:
            {{- include "library.mounts" . | indent 12 }}
        {{- include "library.sidecars" . | indent 8 }}
      volumes:
        {{- include "library.volumes" . | indent 8 }}
---
{{ include "library.budget" . }}
{{- end }}
