{{- $service := dict "root" . "process" (include "octavia.process" (dict "root" .) | fromYaml) }}
{{ include "library.checks" $service }}
---
{{- $migrate := merge (dict "wave" 20 "command" (list "octavia-db-manage" "--config-file=/etc/octavia/octavia.conf" "upgrade" "head")) $service }}
{{ include "library.job" (merge (dict "name" "octavia-db-sync" "transition" "install") $migrate) }}
---
{{ include "library.job" (merge (dict "name" "octavia-db-upgrade-pre" "transition" "upgrade") $migrate) }}
