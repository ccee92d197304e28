{{/* Text that has the name of each enabled provider. Takes the root. */}}
{{- define "octavia.providers" -}}
{{ ((.Values.octaviaConfig).api_settings).enabled_provider_drivers | default (ternary "amphora:,ovn:" "ovn:" (hasKey .Values "networking")) | toJson }}
{{- end }}

{{/* "true" if a provider is enabled. Takes a list of the root and a pattern for its name. */}}
{{- define "octavia.has" -}}
{{ if include "octavia.providers" (first .) | regexMatch (printf `[",] *(%s) *"?:` (last .)) }}true{{ end }}
{{- end }}

{{- define "octavia.amphora" -}}
{{ include "octavia.has" (list . "amphora|amphorav2|octavia") }}
{{- end }}

{{/* How Octavia's programs run. Takes root, and for those that talk to amphorae, amphora. */}}
{{- define "octavia.process" -}}
{{- $with := dict "root" .root "id" 10020 }}
{{- if .amphora }}
{{- $_ := set $with "mounts" "- {name: server-ca, mountPath: /etc/windlass/server-ca}\n- {name: client, mountPath: /etc/windlass/client}" }}
{{- $_ = set $with "volumes" (print (include "library.secretVolume" (list "server-ca" "octavia-server-ca")) "\n"
      (include "library.secretVolume" (list "client" "octavia-client"))) }}
{{- end }}
{{- $process := include "library.process" $with | fromYaml }}
{{- if .amphora }}
{{- $_ := set $process "prefix" (concat $process.prefix (list "python3" "-c" (.root.Files.Get "files/with_client.py"))) }}
{{- end }}
{{- toYaml $process }}
{{- end }}
