{{ include "library.dependencies" . }}
---
{{- /* Every stack's trust names the trustee's ID. Nothing hangs on that of the domain's administrator. */}}
{{- $trustee := dict "root" . "role" "trustee" }}
{{- $domainAdmin := dict "root" . "role" "domain-admin" "replaceable" true
      "spec" (dict "domain" "heat" "createRoles" (list "heat_stack_user")) }}
{{ include "library.keystoneUser" $trustee }}
---
{{ include "library.keystoneUser" $domainAdmin }}
---
{{- $key := printf "%s-auth-encryption-key" (include "library.name" .) }}
{{ include "library.secret" (dict "root" . "name" $key "component" "encryption_key"
     "asks" (dict "password" "key" "random-bytes" 24 "irreplaceable" true)) }}
---
{{ include "library.config" (dict "root" . "input" (dict
     "encryptionKey" (dict "secretKeyRef" (dict "name" $key "key" "key"))
     "trustee" (include "library.loginInput" $trustee | fromYaml)
     "domain" $domainAdmin.spec.domain
     "domainAdmin" (include "library.loginInput" $domainAdmin | fromYaml)
     "drainSeconds" (int .Values.engine.drainSeconds))) }}
