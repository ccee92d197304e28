{{- $job := dict "root" . "process" (include "glance.process" . | fromYaml) "file" "glance-api.conf" }}
{{- /* The glance-status of 2026.2 reads an option whose module it has not imported. */}}
{{ include "library.checks" (merge (dict "status" (list "python3" "-c"
     "import sys, glance.common.config, glance.cmd.status; sys.exit(glance.cmd.status.main())")) $job) }}
---
{{ include "library.job" (merge (dict "name" "glance-db-sync" "wave" 20 "transition" "install"
     "command" (list "glance-manage" "db" "sync")) $job) }}
---
{{ include "library.job" (merge (dict "name" "glance-db-upgrade-pre" "wave" 20 "transition" "upgrade"
     "command" (list "glance-manage" "db" "expand")) $job) }}
---
{{ include "library.job" (merge (dict "name" "glance-db-upgrade-migrate" "wave" 21 "transition" "upgrade"
     "command" (list "glance-manage" "db" "migrate")) $job) }}
---
{{ include "library.job" (merge (dict "name" "glance-db-upgrade-post" "wave" 50 "transition" "upgrade"
     "command" (list "glance-manage" "db" "contract")) $job) }}
---
{{ include "library.job" (merge (dict "name" "glance-db-load-metadefs" "wave" 51 "transition" "change"
     "inputs" (include "library.release" .)
     "command" (list "glance-manage" "db" "load_metadefs" "--merge" "--prefer_new")) $job) }}
---
{{ include "library.cronJob" (merge (dict "name" "glance-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (list "glance-manage" "db" "purge" "--max_rows=-1"
       (printf "--age_in_days=%d" (int .Values.databaseCleanup.deletionTimeRange)))) $job) }}
