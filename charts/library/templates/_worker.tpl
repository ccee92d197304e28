{{/*
Pods beside the API, and their budget.

Takes root, name, component, keys, settings (a #Worker block of the spec), command and process (see library.job).
Optionally: wave (35), container (the name), cpu, memory, grace (seconds to stop in), instance, privileged, asks, ports, env, mounts and
volumes; stateful, for pods whose host names outlast them; and probe, in place of the test for a connection to the broker.
sidecars is a YAML list of containers, and drain a port of theirs: the main container runs for as long as that serves.
*/}}
{{- define "library.worker" -}}
{{- $w := merge (dict) . (dict "wave" 35 "container" .name "cpu" "20m" "memory" "192Mi" "grace" 90) }}
{{- $main := dict "root" .root "name" $w.container "image" .process.image "override" .settings.image
      "cpu" $w.cpu "memory" $w.memory "resources" .settings.resources "privileged" .privileged }}
{{- $probe := .probe | default (dict "exec" (dict "command" (list "/windlass/windlass-pod" "connected" "5671"))) -}}
apiVersion: apps/v1
kind: {{ if .stateful }}StatefulSet{{ else }}Deployment{{ end }}
{{ include "library.metadata" (merge (dict "asks" (dict "scheduling-keys" .keys)) $w) }}
spec:
  replicas: {{ .settings.replicas }}
  revisionHistoryLimit: 2
  {{- if .stateful }}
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
    {{- include "library.pod" (merge (dict "id" .process.id) $w) | nindent 4 }}
      terminationGracePeriodSeconds: {{ $w.grace }}
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: {{ concat (list "tini" "--") (.process.prefix | default list) .command | toJson }}
          env:
            {{- .process.env | nindent 12 }}
            {{- with .env }}{{ nindent 12 . }}{{ end }}
          {{- with .ports }}
          ports: {{ toJson . }}
          {{- end }}
          {{- /* No liveness probe: a restart does not bring back a broker, and a process that fails exits. */}}
          startupProbe: {{ merge (dict "periodSeconds" 3 "timeoutSeconds" 10 "failureThreshold" 400) $probe | toJson }}
          readinessProbe: {{ merge (dict "periodSeconds" 20 "timeoutSeconds" 10) $probe | toJson }}
          {{- with .drain }}
          lifecycle: {preStop: {exec: {command: [/windlass/windlass-pod, drain, {{ quote . }}]}}}
          {{- end }}
          volumeMounts:
            {{- .process.mounts | nindent 12 }}
            {{- with .mounts }}{{ nindent 12 . }}{{ end }}
            {{- include "library.mounts" .settings | nindent 12 }}
        {{- with .sidecars }}{{ nindent 8 . }}{{ end }}
      volumes:
        {{- .process.volumes | nindent 8 }}
        {{- with .volumes }}{{ nindent 8 . }}{{ end }}
        {{- include "library.volumes" .settings | nindent 8 }}
---
{{ include "library.budget" (merge (dict "replicas" .settings.replicas) $w) }}
{{- end }}
