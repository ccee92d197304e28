{{- $name := include "library.name" . }}
{{- $expiration := include "keystone.option" (list . "token" "expiration" 3600) }}
{{- $window := include "keystone.option" (list . "token" "allow_expired_window" 172800) }}
{{ include "library.secret" (dict "root" . "name" (printf "%s-admin" $name) "component" "admin_credentials"
     "asks" (dict "password" "OS_PASSWORD" "generation" (include "library.passwordGeneration" .))) }}
stringData:
  OS_AUTH_TYPE: password
  OS_USERNAME: yaook-sys-maint
  OS_PROJECT_NAME: admin
  OS_USER_DOMAIN_NAME: Default
  OS_PROJECT_DOMAIN_NAME: Default
---
{{ include "library.secret" (dict "root" . "name" (printf "%s-fernet-keys" $name) "component" "fernet_keys" "asks" (dict
     "fernet-keys" true
     "rotation-schedule" .Values.keyRotationSchedule
     "keep-seconds" (add $expiration $window)
     "keep-keys" (include "keystone.option" (list . "fernet_tokens" "max_active_keys" 3)))) }}
---
{{ include "library.secret" (dict "root" . "name" (printf "%s-credential-keys" $name) "component" "credential_keys" "asks" (dict
     "fernet-keys" true
     "rotation-schedule" .Values.credentialKeyRotationSchedule
     "keep-keys" 3
     "irreplaceable" true)) }}
---
# With the administrator's Secret, a complete envFrom for the OpenStack client.
apiVersion: v1
kind: ConfigMap
{{ include "library.metadata" (dict "root" . "name" "keystone-internal-config" "component" "internal_config") }}
data:
  OS_AUTH_URL: {{ include "keystone.serviceURL" . }}
  OS_IDENTITY_API_VERSION: "3"
  OS_INTERFACE: {{ if .Values.api.internal }}admin{{ else }}internal{{ end }}
  OS_REGION_NAME: {{ quote .Values.region.name }}
  PUBLIC_AUTH_URL: {{ include "library.ingressURL" .Values.api.ingress }}/v3
