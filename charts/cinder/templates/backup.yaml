{{- range $name, $backup := .Values.backup }}
{{- $input := dict }}
{{- with .ceph }}{{ $input = dict "backupCephUser" .keyringUsername }}{{ end }}
---
{{- /* It reads a volume with the key of the volume's back end. */}}
{{ include "cinder.daemon" (dict "root" $ "binary" "backup" "instance" $name "settings" . "input" $input
     "client" .ceph "keyrings" (include "cinder.keyrings" $.Values.backends | fromYaml)
     "further" (list (dict
       "user" (dict "path" (printf "spec.backup.%s.cinderConfig" $name) "options" .cinderConfig)
       "secrets" (dict "path" (printf "spec.backup.%s.cinderSecrets" $name) "items" .cinderSecrets)))) }}
{{- end }}
