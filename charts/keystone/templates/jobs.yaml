{{- $name := include "library.name" . }}
{{- $job := dict "root" . "process" (include "keystone.process" . | fromYaml) }}
{{ include "library.checks" $job }}
---
{{ include "library.job" (merge (dict "name" "keystone-db-sync" "wave" 20 "transition" "install"
     "command" (list "keystone-manage" "db_sync")) $job) }}
---
{{ include "library.job" (merge (dict "name" "keystone-db-upgrade-pre" "wave" 20 "transition" "upgrade"
     "command" (list "keystone-manage" "db_sync" "--expand")) $job) }}
---
# Runs again when an endpoint or the administrator's password changes.
{{- $env := include "keystone.bootstrapEnv" . }}
{{ include "library.job" (merge (dict "name" "keystone-bootstrap" "wave" 30 "transition" "change"
     "inputs" (sha256sum $env) "follows" (printf "%s-admin" $name)
     "env" $env "command" (list "keystone-manage" "bootstrap")) $job) }}
---
{{ include "library.job" (merge (dict "name" "keystone-db-upgrade-post" "wave" 50 "transition" "upgrade"
     "command" (list "keystone-manage" "db_sync" "--contract")) $job) }}
---
# The next rotation of the credential keys waits for this Job, so no key goes while a row still needs it.
{{ include "library.job" (merge (dict "name" "keystone-credential-migrate" "wave" 60 "transition" "change"
     "follows" (printf "%s-credential-keys" $name)
     "command" (list "keystone-manage" "credential_migrate")) $job) }}
---
{{ include "library.cronJob" (merge (dict "name" "keystone-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (list "keystone-manage" "trust_flush")) $job) }}
