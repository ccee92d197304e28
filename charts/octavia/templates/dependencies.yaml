{{ include "library.dependencies" . }}
---
{{- $input := dict "ovn" (include "octavia.has" (list . "ovn") | empty | not)
      "neutronURL" (printf "https://neutron-api.%s.svc:9696" .Release.Namespace) }}
{{- if include "octavia.amphora" . }}
{{- $heartbeat := print (include "library.name" .) "-heartbeat-key" }}
{{- $passphrase := print (include "library.name" .) "-key-passphrase" }}
{{- $_ := set $input "amphora" (dict "heartbeatKey" (dict "secretKeyRef" (dict "name" $heartbeat "key" "key"))
      "keyPassphrase" (dict "secretKeyRef" (dict "name" $passphrase "key" "key"))) }}
{{- /* Amphorae keep what they were booted with, so none of these may be made again. */}}
{{- range list $heartbeat $passphrase }}
{{ include "library.secret" (dict "root" $ "name" . "component" "amphora_key" "asks" (dict "password" "key" "random-bytes" 24 "irreplaceable" true)) }}
---
{{- end }}
{{- /* Octavia signs the amphorae's certificates with the server CA itself. That of this chart only makes the CA exist. */}}
{{- range list "server" "client" }}
{{ include "library.certificate" (dict "root" $ "name" (print "octavia-" .) "component" "amphora_certificate"
     "ownCA" (printf "octavia-%s-ca" .) "keptCA" true "host" (print "octavia-" .)) }}
---
{{- end }}
{{- end }}
{{ include "library.config" (dict "root" . "input" $input) }}
