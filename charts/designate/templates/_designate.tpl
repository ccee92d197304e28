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
  notifyFrom: {{ .Values.powerdns.subnetCidr | default "10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16,fc00::/7" | quote }}
  dnsHost: designate-powerdns.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}.
  apiHost: designate-powerdns-api.{{ .Release.Namespace }}.svc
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

{{/*
What stands in front of a worker whose port is on its pod's loopback: a certificate, HAProxy's config and a Service.
Takes root, name, component, wave, service, port and config.
*/}}
{{- define "designate.front" -}}
{{ include "library.certificate" (dict "root" .root "name" (print .name "-tls") "component" "certificate"
     "issuerRef" .root.Values.issuerRef "service" .service) }}
---
{{ include "library.secret" (dict "root" .root "name" (print .name "-terminator") "component" "terminator_config" "asks" (dict "config" true)) }}
stringData:
  haproxy.cfg: {{ print .config "\n" | quote }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" .root "name" .service "component" (print .component "_tls_service") "wave" .wave) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" . | nindent 4 }}
  ports:
    - {name: tls, port: {{ .port }}, targetPort: {{ .port }}}
{{- end }}

{{/* That worker's sidecars. Takes the same, and settings, healthPort and healthScheme. */}}
{{- define "designate.frontSidecars" -}}
{{ include "library.haproxy" (dict "root" .root "name" "haproxy" "reloader" "service-reload" "resources" .settings.resources
     "port" .port "healthPort" .healthPort "healthScheme" .healthScheme "config" "/etc/windlass/terminator/haproxy.cfg"
     "watch" (dict "name" "tls" "mountPath" "/etc/windlass/tls") "mounts" "- {name: terminator, mountPath: /etc/windlass/terminator}") }}
{{- end }}

{{- define "designate.frontVolumes" -}}
{{ include "library.secretVolume" (list "tls" (print .name "-tls")) }}
{{ include "library.secretVolume" (list "terminator" (print .name "-terminator")) }}
- {name: haproxy-sockets, emptyDir: {}}
{{- end }}
