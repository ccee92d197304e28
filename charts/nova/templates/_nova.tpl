{{/* Points the library's templates at cell1's database and broker. Every file begins with it. Takes the root. */}}
{{- define "nova.begin" -}}
{{- $_ := set . "database" .Values.database.cell1 }}
{{- $_ = set . "messageQueue" .Values.messageQueue.cell1 }}
{{- $_ = set . "databaseField" "spec.database.cell1" }}
{{- $_ = set . "queueField" "spec.messageQueue.cell1" }}
{{- $_ = set . "prefix" "cell1_" }}
{{- $_ = set . "versioned" true }}
{{- /* The roots of the other three, as library.owner describes them. */}}
{{- range $block, $name := dict "api" "nova-api" "cell0" "nova-cell0" "placement" "placement" }}
{{- $_ = set $ $block (dict "Values" $.Values "Release" $.Release "Files" $.Files "Chart" (dict "Name" $name "Annotations" $.Chart.Annotations)
      "owner" "nova" "database" (get $.Values.database $block) "databaseField" (print "spec.database." $block) "prefix" (print $block "_")) }}
{{- end }}
{{- end }}

{{/*
How Nova's programs run. Takes root, and optionally settings, host (its name in Nova's records, where that is not the
pod's) and with: the Secrets nova-NAME to mount at /etc/windlass/NAME.
*/}}
{{- define "nova.process" -}}
{{- $mounts := list }}
{{- $volumes := list }}
{{- range .with }}
{{- $mounts = append $mounts (printf "- {name: %s, mountPath: /etc/windlass/%s}" . .) }}
{{- $volumes = append $volumes (include "library.secretVolume" (list . (print "nova-" .))) }}
{{- end }}
{{- include "library.process" (dict "root" .root "id" 10016 "settings" .settings "mounts" (join "\n" $mounts) "volumes" (join "\n" $volumes)
      "env" (and .host (printf "- {name: OS_DEFAULT__HOST, value: %s}" .host))) }}
{{- end }}

{{- define "nova.placementProcess" -}}
{{ include "library.process" (dict "root" .placement "id" 10017 "settings" .Values.placement) }}
{{- end }}

{{- define "nova.metadataSecret" -}}
{{ include "library.name" . }}-metadata-secret
{{- end }}
