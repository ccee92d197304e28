{{- $service := dict "root" . "process" (include "library.process" (dict "root" . "id" 10007) | fromYaml) }}
{{- /* Barbican has no rolling upgrade. */}}
{{- $cold := dict "stop-wave" 16 }}
{{ include "library.wsgiAPI" (merge (dict
     "name" "barbican-api" "component" "api_deployment" "settings" .Values.api "asks" $cold
     "keys" "any.yaook.cloud/api,key-manager.yaook.cloud/barbican-api,key-manager.yaook.cloud/barbican-any-service"
     "port" 9311 "module" "barbican.wsgi.api" "scripts" (dict "2025.1" "barbican-wsgi-api")
     "catalog" (dict "name" "barbican" "type" "key-manager" "description" "Key manager")) $service) }}
---
{{ include "library.worker" (merge (dict
     "name" "barbican-keystone-listener" "component" "keystone_listener" "settings" .Values.keystoneListener "asks" $cold
     "keys" "key-manager.yaook.cloud/barbican-keystone-listener,key-manager.yaook.cloud/barbican-any-service"
     "command" (list "barbican-keystone-listener")) $service) }}
---
{{ include "library.checks" $service }}
---
{{- $migrate := merge (dict "wave" 20 "command" (list "barbican-manage" "db" "upgrade")) $service }}
{{ include "library.job" (merge (dict "name" "barbican-db-sync" "transition" "install") $migrate) }}
---
{{ include "library.job" (merge (dict "name" "barbican-db-upgrade-pre" "transition" "upgrade") $migrate) }}
---
{{ include "library.cronJob" (merge (dict "name" "barbican-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (list "barbican-manage" "db" "clean" "--soft-delete-expired-secrets"
       "--min-days" (toString .Values.databaseCleanup.deletionTimeRange))) $service) }}
