{{- $service := dict "root" . "process" (include "library.process" (dict "root" . "id" 10015) | fromYaml) }}
{{- /* An upgrade stops these pods while the schema is migrated. */}}
{{- $cold := dict "stop-wave" 16 }}
{{ include "library.wsgiAPI" (merge (dict
     "name" "manila-api" "component" "api_deployment" "settings" .Values.api "asks" $cold
     "keys" "any.yaook.cloud/api,shared-file-system.yaook.cloud/manila-api,shared-file-system.yaook.cloud/manila-any-service"
     "port" 8786 "module" "manila.wsgi.api" "scripts" (dict "2025.1" "manila-wsgi")
     "catalog" (dict "name" "manila" "type" "shared-file-system" "path" "/v2" "description" "Shared file systems")) $service) }}
---
{{ include "library.worker" (merge (dict
     "name" "manila-scheduler" "component" "scheduler" "settings" .Values.scheduler "asks" $cold
     "keys" "shared-file-system.yaook.cloud/manila-scheduler,shared-file-system.yaook.cloud/manila-any-service"
     "command" (list "manila-scheduler")) $service) }}
---
{{ include "library.checks" $service }}
---
{{- $migrate := merge (dict "wave" 20 "command" (list "manila-manage" "db" "sync")) $service }}
{{ include "library.job" (merge (dict "name" "manila-db-sync" "transition" "install") $migrate) }}
---
{{ include "library.job" (merge (dict "name" "manila-db-upgrade-pre" "transition" "upgrade") $migrate) }}
---
{{ include "library.cronJob" (merge (dict "name" "manila-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (list "manila-manage" "db" "purge" (toString .Values.databaseCleanup.deletionTimeRange))) $service) }}
