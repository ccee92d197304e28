{{- $name := include "library.name" . }}
{{- $job := dict "root" . "process" (include "keystone.process" . | fromYaml) }}
{{- with .Values.policy }}
# A rule that Keystone does not know is only a warning: it may be one that other rules refer to.
{{ include "library.job" (merge (dict "name" "keystone-policy-check" "wave" 10 "transition" "change"
     "inputs" (list (include "library.release" $) . | toJson | sha256sum)
     "exit" (list "--warning-lines=^Unknown rule found")
     "command" (list "oslopolicy-validator" "--config-file" "/etc/keystone/keystone.conf" "--namespace" "keystone")) $job) }}
---
{{- end }}
{{ include "library.job" (merge (dict "name" "keystone-upgrade-check" "wave" 10 "transition" "preflight"
     "exit" (list "--warning-code=1")
     "command" (list "keystone-status" "upgrade" "check")) $job) }}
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
