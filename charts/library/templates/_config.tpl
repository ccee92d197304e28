{{/* A config Secret. The config hook writes each file that has a format from its layers. Takes an entry of configs. */}}
{{- define "library.config" -}}
{{- include "library.setDefaults" (list . (dict "component" "config")) }}
{{- $layered := list }}
{{- range .files }}{{ if .format }}{{ $layered = append $layered .name }}{{ end }}{{ end }}
{{- include "library.secret" . }}
    windlass.dev/config: "true"
    {{- with $layered }}
    windlass.dev/layered: {{ join "," . | quote }}
    {{- end }}
stringData:
  {{- range .files }}
  {{- if .format }}
  {{ quote .name }}: |
    {{- include "library.configLayers" (dict "root" $.root "service" $.service "file" .) | nindent 4 }}
  {{- else if .from }}
  {{ quote .name }}: {{ $.root.Files.Get .from | required (printf "%s: the chart has no file %s" $.name .from) | quote }}
  {{- else if .json }}
  {{ quote .name }}: {{ toJson .json | quote }}
  {{- else }}
  {{ quote .name }}: {{ quote .text }}
  {{- end }}
  {{- end }}
{{- end }}

{{/* The layers of one file, as configfile.Declaration describes them. Takes root, service and file. */}}
{{- define "library.configLayers" -}}
{{- $file := .file -}}
format: {{ $file.format }}
{{- if has $file.format (list "oslo" "policy") }}
schema: {{ $file.schema | default .service | default .root.Chart.Name }}/{{ include "library.release" .root }}
{{- end }}
{{- if and (eq $file.format "oslo") (include "library.hasOwnImage" .root) }}
ownImage: true
{{- end }}
{{- if ne $file.format "policy" }}
{{- $input := $file.input | default dict }}
{{- if .service }}{{ include "library.setDefaults" (list $input (include "library.serviceInput" . | fromYaml)) }}{{ end }}
chart: {{ .root.Chart.Name }}
file: {{ $file.name }}
input:
  {{- toYaml $input | nindent 2 }}
{{- end }}
{{- with $file.role }}
role: {{ toJson . }}
{{- end }}
{{- include "library.optionLayers" (list .root $file) }}
{{- with $file.further }}
further:
  {{- range . }}
  - {{ include (ternary "library.driverLayers" "library.optionLayers" (hasKey . "driver")) (list $.root .) | indent 4 | trim }}
  {{- end }}
{{- end }}
{{- end }}

{{/* "true" if the spec names an image of an OpenStack release. Takes the root. */}}
{{- define "library.hasOwnImage" -}}
{{- $suffix := print ":" (include "library.release" .) }}
{{- $own := or (.Values.api).image (.Values.scheduler).image }}
{{- range keys (.Values.images | default dict) }}{{ $own = or $own (hasSuffix $suffix .) }}{{ end }}
{{- if $own }}true{{ end }}
{{- end }}

{{/* The layers with the user's options. Takes a list of the root and a dict with the paths options and secrets, and optionally section. */}}
{{- define "library.optionLayers" -}}
{{- $paths := last . }}
{{- $values := pick $paths "options" "secrets" }}
{{- range keys $values }}{{ include "library.resolvePath" (list (first $) $values .) }}{{ end }}
{{- with $paths.options }}
user:
  path: {{ . }}
  {{- with $paths.section }}
  section: {{ quote . }}
  {{- end }}
  options:
    {{- toYaml $values.options | nindent 4 }}
{{- end }}
{{- with $paths.secrets }}
secrets:
  path: {{ . }}
  items:
    {{- toYaml $values.secrets | nindent 4 }}
{{- end }}
{{- end }}

{{/* A storage driver's options as one section. Takes a list of the root and a dict with driver (a #DriverOptions' path) and section. */}}
{{- define "library.driverLayers" -}}
{{- $layer := last . }}
{{- $values := pick $layer "driver" }}
{{- include "library.resolvePath" (list (first .) $values "driver") }}
user:
  path: {{ $layer.driver }}.backendConfig
  section: {{ quote $layer.section }}
  options:
    {{- toYaml $values.driver.backendConfig | nindent 4 }}
secrets:
  path: {{ $layer.driver }}.backendSecrets
  items:
    {{- range $values.driver.backendSecrets }}
    - secretName: {{ quote .secretName }}
      items:
        {{- range .items }}
        - {key: {{ quote .key }}, path: {{ printf "/%s/%s" $layer.section .option | quote }}}
        {{- end }}
    {{- end }}
{{- end }}

{{/* How a service reaches its dependencies, as oslo.Input describes it. Takes root and service. */}}
{{- define "library.serviceInput" -}}
{{- $dependencies := .root.Dependencies -}}
release: {{ include "library.release" .root | quote }}
{{- with get $dependencies.databases .service }}
database: {{ toJson .login }}
{{- end }}
{{- with $dependencies.memcached }}
memcached: {servers: {{ toJson .servers }}}
{{- end }}
{{- with get $dependencies.keystoneUsers .service }}
login: {{ toJson .login }}
region: {{ quote $.root.Values.region.name }}
identity:
  {{- include "library.identityInput" $.root | nindent 2 }}
{{- end }}
{{- if and $dependencies.messageQueue (eq .service .root.Chart.Name) }}
messageQueue: {{ toJson $dependencies.messageQueue.login }}
{{- end }}
{{- if and $dependencies.notifications (eq .service .root.Chart.Name) }}
notifications: {{ toJson $dependencies.notifications.login }}
{{- end }}
{{- end }}

{{/* "true" if a service ignores the deprecated checks of its policy rules. Takes a list of the user's options and the service's default. */}}
{{- define "library.enforcesNewDefaults" -}}
{{- $value := dig "oslo_policy" "enforce_new_defaults" (last .) (first . | default dict) | toString | lower }}
{{- if has $value (list "true" "yes" "on" "1") }}true{{ end }}
{{- end }}
