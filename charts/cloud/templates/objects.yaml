{{- /*
Each service's spec is three layers: what _services.yaml takes from the Cloud's fields, the preset, and the user's own block. All
resources are in one wave, because they wait for each other by themselves. They also agree on the order of an upgrade, in the same
way as services without a Cloud.
*/}}
{{- $values := .Values.AsMap }}
{{- $_ := set . "Preset" (.Files.Get (printf "presets/%s.yaml" .Values.size) | fromYaml) }}
{{- $_ = set . "SharedServers" dict }}
{{- $wired := include (print .Template.BasePath "/_services.yaml") . | fromYaml }}
{{- with $wired.Error }}{{ fail (print "_services.yaml: " .) }}{{ end }}
{{- $inherited := pick $values "images" "imagePullSecrets" "serviceMonitor" }}
{{- $keystone := dict "keystoneRef" (dict "name" "keystone") }}

{{- range $name, $own := .Values.services }}
  {{- $common := merge (pick $values "targetRelease" "region" "issuerRef" "caCertificates") $inherited $keystone }}
  {{- if eq $name "keystone" }}{{ $common = omit $common "keystoneRef" }}{{ end }}
  {{- if eq $name "horizon" }}{{ $common = omit $common "region" }}{{ end }}
  {{- if eq $name "ceilometer" }}{{ $_ := set $common "region" (pick $values.region "name") }}{{ end }}
  {{- $annotations := dict }}
  {{- if has $name (($values.upgrade).pauseBefore | default list) }}{{ $_ := set $annotations "windlass.dev/pause-upgrade" "true" }}{{ end }}
  {{- if or (has $name (list "neutron" "nova")) (and (eq $name "cinder") (hasKey $values.services "nova")) }}{{ $_ := set $annotations "windlass.dev/needed-by-guests" "true" }}{{ end }}
{{ include "cloud.resource" (dict "root" $ "apiVersion" "yaook.cloud/v1" "kind" (print (title $name) "Deployment")
     "name" $name "component" "service" "at" (print "spec.services." $name) "annotations" $annotations
     "layers" (list $common (get $wired $name) (get $.Preset $name) $own)) }}
{{- end }}

{{- $server := deepCopy $inherited }}
{{- with .Values.issuerRef }}{{ $_ := set $server "frontendIssuerRef" . }}{{ end }}
{{- if or .Values.database .SharedServers.database }}
{{ include "cloud.resource" (dict "root" . "apiVersion" "infra.yaook.cloud/v1" "kind" "MySQLService" "name" "shared" "component" "db"
     "at" "spec.database" "layers" (list $server (dict "database" "shared") (include "cloud.databaseServer" . | fromJson) .Preset.sharedDatabase .Values.database)) }}
{{- end }}
{{- if or .Values.messageQueue .SharedServers.messageQueue }}
{{ include "cloud.resource" (dict "root" . "apiVersion" "infra.yaook.cloud/v1" "kind" "AMQPServer" "name" "shared" "component" "mq"
     "at" "spec.messageQueue" "layers" (list $server (include "cloud.queueServer" . | fromJson) .Values.messageQueue)) }}
{{- end }}

{{- $content := deepCopy (.Values.content | default dict) }}
{{- with .Values.externalNetwork }}
  {{- $name := .name | default "public" }}
  {{- $network := merge (pick . "vlan") (dict "name" $name "physicalNetwork" "public" "external" true "subnets" (list (set (deepCopy .subnet) "name" $name))) }}
  {{- $_ := set $content "networks" (append ($content.networks | default list) $network) }}
{{- end }}
{{- if not (hasKey .Values.services "keystone") }}
  {{- range .Values.services }}{{ if kindIs "map" . }}{{ $keystone = pick . "keystoneRef" | default $keystone }}{{ end }}{{ end }}
{{- end }}
{{- if $content }}
{{ include "cloud.resource" (dict "root" . "apiVersion" "windlass.dev/v1" "kind" "CloudContent" "name" (include "library.name" .) "component" "content"
     "at" "spec.content" "layers" (list $keystone $content)) }}
{{- end }}
{{- if hasKey .Values "exporter" }}
{{ include "cloud.resource" (dict "root" . "apiVersion" "windlass.dev/v1" "kind" "OpenStackExporter" "name" "exporter" "component" "exporter"
     "at" "spec.exporter" "layers" (list $keystone $inherited (pick $values "issuerRef" "caCertificates")
       (dict "region" (pick .Values.region "name")) .Values.exporter)) }}
{{- end }}
