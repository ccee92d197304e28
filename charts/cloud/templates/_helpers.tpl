{{/*
Lays one spec over another, in place. Mappings are merged, and any other value replaces the one below. configTemplates are joined,
so that a template of the user's does not drop Ceph or the external network. A field of an ingress also drops the field below
that it excludes. Takes a list of the lower and the upper spec.
*/}}
{{- define "cloud.overlay" -}}
{{- $lower := first . }}
{{- range $name, $value := last . }}
  {{- $below := index $lower $name }}
  {{- if and (kindIs "map" $value) (kindIs "map" $below) }}
    {{- if eq $name "ingress" }}
      {{- $excludes := dict "issuerRef" "externalCertificateSecretRef" "externalCertificateSecretRef" "issuerRef" "gateways" "ingressClassName" "ingressClassName" "gateways" }}
      {{- range $field, $other := $excludes }}{{ if get $value $field }}{{ $_ := unset $below $other }}{{ end }}{{ end }}
    {{- end }}
    {{- include "cloud.overlay" (list $below $value) }}
  {{- else if and (eq $name "configTemplates") (kindIs "slice" $value) $below }}
    {{- $_ := set $lower $name (concat $value $below) }}
  {{- else if or (not (kindIs "invalid" $value)) (not (hasKey $lower $name)) }}
    {{- $_ := set $lower $name $value }}
  {{- end }}
{{- end }}
{{- end }}

{{/* An ingress block. Takes a list of the root and the first label of the host name. */}}
{{- define "cloud.ingress" -}}
{{- $values := (first .).Values }}
{{- merge (dict "fqdn" (printf "%s.%s" (last .) $values.domain)) ($values.ingress | default dict) | toJson }}
{{- end }}

{{/* The settings of any MariaDB server, and of any RabbitMQ server. Each takes the root. */}}
{{- define "cloud.databaseServer" -}}
{{ merge (pick .Values.AsMap "backup" "storageClassName") .Preset.database | toJson }}
{{- end }}

{{- define "cloud.queueServer" -}}
{{ merge (pick .Values.AsMap "storageClassName") .Preset.messageQueue | toJson }}
{{- end }}

{{/*
Which server the user's block asks for: "shared" without a block, "other" if the block names another server, and else "own". Takes
a list of the root and the block's path below spec.services.
*/}}
{{- define "cloud.serverChoice" -}}
{{- $block := (first .).Values.services }}
{{- range splitList "." (last .) }}{{ $block = index (kindIs "map" $block | ternary $block dict) . }}{{ end }}
{{- if not (kindIs "map" $block) }}shared
{{- else if eq (toJson (or $block.serviceRef $block.serverRef)) `{"name":"shared"}` }}shared
{{- else if or $block.serviceRef $block.serverRef }}other
{{- else }}own{{ end }}
{{- end }}

{{/* Adds a type of server to .SharedServers, if the service is listed. Takes a list of the root, the block's path and the type. */}}
{{- define "cloud.useShared" -}}
{{- if hasKey (first .).Values.services (index . 1 | splitList "." | first) }}{{ $_ := set (first .).SharedServers (last .) true }}{{ end }}
{{- end }}

{{/* What lies below a service's database block, and below its messageQueue block. Each takes the list of cloud.serverChoice. */}}
{{- define "cloud.database" -}}
{{- $choice := include "cloud.serverChoice" . }}
{{- if eq $choice "shared" }}
  {{- include "cloud.useShared" (append . "database") }}
  {{- set (pick ((first .).Values.database | default dict) "timeoutClient") "serviceRef" (dict "name" "shared") | toJson }}
{{- else if eq $choice "own" }}{{ include "cloud.databaseServer" (first .) }}
{{- else }}{}{{ end }}
{{- end }}

{{- define "cloud.queue" -}}
{{- $choice := include "cloud.serverChoice" . }}
{{- if eq $choice "shared" }}{{ include "cloud.useShared" (append . "messageQueue") }}{"serverRef": {"name": "shared"}}
{{- else if eq $choice "own" }}{{ include "cloud.queueServer" (first .) }}
{{- else }}{}{{ end }}
{{- end }}

{{/* The field ceph with its defaults, and with config for ceph.conf. It lacks guests with localDisks. Takes the root. */}}
{{- define "cloud.ceph" -}}
{{- with .Values.ceph }}
config: {mon_host: {{ join "," .monitors | quote }}}
{{- $defaults := dict "images" (list "images" "glance") "volumes" (list "volumes" "cinder") "guests" (list "vms" "nova")
      "metrics" (list "metrics" "gnocchi") }}
{{- range $use, $default := .localDisks | default false | ternary (omit $defaults "guests") $defaults }}
{{- $pool := merge (dict) (index $.Values.ceph $use | default dict) (dict "pool" (first $default) "user" (last $default)) }}
{{ $use }}: {{ merge $pool (dict "secretName" (print "ceph-" $pool.user)) | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{/*
One resource of the Cloud. Takes root, apiVersion, kind, name, component, at (the field that the user's spec is in), and
layers (the specs to lay over each other, lowest first). Optionally takes annotations.
*/}}
{{- define "cloud.resource" -}}
{{- $spec := dict }}
{{- range .layers }}{{ if kindIs "map" . }}{{ include "cloud.overlay" (list $spec (mustDeepCopy .)) }}{{ end }}{{ end }}
---
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
{{ include "library.metadata" . }}
    windlass.dev/spec-path: {{ .at }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
