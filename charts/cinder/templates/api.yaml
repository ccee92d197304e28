{{- $service := dict "root" . "process" (include "cinder.process" (dict "root" .) | fromYaml) }}
{{ include "library.wsgiAPI" (merge (dict
     "name" "cinder-api" "component" "api_deployment" "settings" .Values.api "asks" (include "cinder.upgrade" (list . 48) | fromYaml)
     "keys" "any.yaook.cloud/api,block-storage.yaook.cloud/cinder-api,block-storage.yaook.cloud/cinder-any-service"
     "port" 8776 "module" "cinder.wsgi.api"
     "catalog" (dict "name" "cinder" "type" "block-storage" "path" "/v3" "description" "Block storage")) $service) }}
---
{{ include "library.worker" (merge (dict
     "name" "cinder-scheduler" "component" "scheduler" "settings" .Values.scheduler "asks" (include "cinder.upgrade" (list . 45) | fromYaml)
     "keys" "block-storage.yaook.cloud/cinder-scheduler,block-storage.yaook.cloud/cinder-any-service"
     "stateful" true "command" (list "cinder-scheduler")) $service) }}
