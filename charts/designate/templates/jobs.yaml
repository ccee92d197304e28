{{- $service := dict "root" . "process" (include "designate.process" (dict "root" .) | fromYaml) }}
{{ include "library.checks" $service }}
---
{{- $migrate := merge (dict "wave" 20 "command" (list "designate-manage" "database" "sync")) $service }}
{{ include "library.job" (merge (dict "name" "designate-db-sync" "transition" "install") $migrate) }}
---
{{ include "library.job" (merge (dict "name" "designate-db-upgrade-pre" "transition" "upgrade") $migrate) }}
---
{{- $chores := dict "root" . "process" (include "designate.process" (dict "root" . "with" (list "chores" "pools")) | fromYaml) }}
{{- $script := "/etc/windlass/chores/designate_chores.py" }}
{{- $input := include "designate.input" . | fromYaml }}
{{- /* After central, which it calls, and before the workers. */}}
{{ include "library.job" (merge (dict "name" "designate-pool-update" "wave" 33 "transition" "change"
     "inputs" (list $input.nsRecords $input.powerdns.apiHost | toJson | sha256sum) "follows" (include "designate.apiKeySecret" .)
     "command" (list "python3" $script "update-pool")) $chores) }}
---
{{- $clean := merge (dict "command" (list "python3" $script "clean-services")) $chores }}
{{ include "library.job" (merge (dict "name" "designate-db-upgrade-post" "wave" 50 "transition" "upgrade") $clean) }}
---
{{ include "library.cronJob" (merge (dict "name" "designate-db-cleanup" "schedule" .Values.databaseCleanup.schedule) $clean) }}
