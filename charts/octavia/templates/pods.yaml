{{- $any := "octavia.yaook.cloud/octavia-any-service" }}
{{- $amphora := include "octavia.amphora" . }}
{{- $plain := include "octavia.process" (dict "root" .) | fromYaml }}
{{- $api := $plain }}
{{- $agent := set (deepCopy $plain) "prefix" list }}
{{- if include "octavia.has" (list . "ovn") }}
{{- $api = include "library.ovnProcess" (dict "root" . "process" $api) | fromYaml }}
{{- $agent = include "library.ovnProcess" (dict "root" . "process" $agent) | fromYaml }}
{{- end }}
{{- $sockets := "- {name: sockets, mountPath: /run/octavia}" }}

{{- /* The providers report to it through sockets, so it stands in the API's pod. */}}
{{- define "octavia.driverAgent" -}}
{{ include "library.container" (dict "root" .root "name" "octavia-driver-agent" "image" "octavia" "override" .process.override
     "cpu" "20m" "memory" "320Mi" "resources" .root.Values.api.resources) }}
  command: {{ concat (list "tini" "--") .process.prefix (list "octavia-driver-agent" "--config-file=/etc/octavia/octavia.conf") | toJson }}
  env:
    {{- .process.env | nindent 4 }}
  startupProbe: {exec: {command: [test, -S, /run/octavia/status.sock]}, periodSeconds: 2, failureThreshold: 300}
  # It stores what the API's last requests lead to.
  lifecycle: {preStop: {exec: {command: [/windlass/windlass-pod, drain, "8080"]}}}
  volumeMounts:
    {{- .process.mounts | nindent 4 }}
    - {name: sockets, mountPath: /run/octavia}
    - {name: windlass, mountPath: /windlass, readOnly: true}
    - {name: agent-tmp, mountPath: /tmp}
{{- end }}

{{- /* Octavia has no rolling upgrade. Load balancers go on forwarding. */}}
{{ include "library.wsgiAPI" (dict "root" . "process" $api "asks" (dict "stop-wave" 16)
     "name" "octavia-api" "component" "api_deployment" "settings" .Values.api
     "keys" (print "any.yaook.cloud/api,octavia.yaook.cloud/api," $any)
     "port" 9876 "module" "octavia.wsgi.api" "scripts" (dict "2025.1" "octavia-wsgi") "uwsgi" (list "--pyargv=--config-file=/etc/octavia/octavia.conf")
     "sidecars" (include "octavia.driverAgent" (dict "root" . "process" $agent))
     "mounts" $sockets "volumes" "- {name: sockets, emptyDir: {}}\n- {name: agent-tmp, emptyDir: {}}"
     "catalog" (dict "name" "octavia" "type" "load-balancer" "description" "Load balancing")) }}
{{- $workers := dict "housekeeping" (list "/windlass/windlass-pod" "connected" "3306") }}
{{- if $amphora }}
{{- $_ := set $workers "worker" (list "/windlass/windlass-pod" "connected" "5671") }}
{{- $_ = set $workers "health_manager" (list "/windlass/windlass-pod" "connected" "3306") }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" . "name" "octavia-health-manager" "component" "health_manager_service" "wave" 35) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" (dict "root" . "component" "health_manager") | nindent 4 }}
  ports:
    - {name: heartbeats, port: 5555, protocol: UDP}
{{- end }}
{{- range $field, $probe := $workers }}
{{- $name := print "octavia-" (kebabcase $field) }}
---
{{- /* Existing clouds have no label for these. */}}
{{ include "library.worker" (dict "root" $ "process" (include "octavia.process" (dict "root" $ "amphora" $amphora) | fromYaml)
     "name" $name "component" $field "settings" (get $.Values $field) "keys" (printf "any.yaook.cloud/api,octavia.yaook.cloud/%s,%s" (kebabcase $field) $any)
     "asks" (dict "stop-wave" 16 "restart-on" (and $amphora "client")) "grace" (ternary 30 300 (eq $field "housekeeping"))
     "probe" (dict "exec" (dict "command" $probe)) "command" (list $name "--config-file=/etc/octavia/octavia.conf")) }}
{{- end }}
