{{- $service := dict "root" . "process" (include "library.process" (dict "root" . "id" 10010) | fromYaml) }}
{{ include "library.checks" $service }}
---
{{ include "library.job" (dict "root" . "process" $service.process "name" "heat-upgrade-drain" "wave" 17 "transition" "preflight"
     "command" (list "python3" "-c" (.Files.Get "files/drain.py") (toString (int .Values.engine.drainSeconds)))) }}
---
{{- $migrate := merge (dict "wave" 20 "command" (list "heat-manage" "db_sync")) $service }}
{{ include "library.job" (merge (dict "name" "heat-db-sync" "transition" "install") $migrate) }}
---
{{ include "library.job" (merge (dict "name" "heat-db-upgrade-pre" "transition" "upgrade") $migrate) }}
---
{{- /* An engine that stops in order removes its own record. */}}
{{- $clean := merge (dict "command" (list "heat-manage" "service" "clean")) $service }}
{{ include "library.job" (merge (dict "name" "heat-db-upgrade-post" "wave" 50 "transition" "upgrade") $clean) }}
---
{{ include "library.cronJob" (merge (dict "name" "heat-service-cleanup" "schedule" "17 * * * *") $clean) }}
---
{{ include "library.cronJob" (merge (dict "name" "heat-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (list "heat-manage" "purge_deleted" "--granularity" "days" (toString .Values.databaseCleanup.deletionTimeRange))) $service) }}
