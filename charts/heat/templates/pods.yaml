{{- $service := dict "root" . "process" (include "library.process" (dict "root" . "id" 10010) | fromYaml) }}
{{- /* Engines of two releases must not share their queues. So an upgrade stops the APIs, drains, and stops the engines. */}}
{{- $api := merge (dict "asks" (dict "stop-wave" 16)) $service }}
{{ include "library.wsgiAPI" (merge (dict
     "name" "heat-api" "component" "api_deployment" "settings" .Values.api
     "keys" "any.yaook.cloud/api,heat.yaook.cloud/api,heat.yaook.cloud/heat-any-service"
     "port" 8004 "module" "heat.wsgi.api"
     "catalog" (dict "name" "heat" "type" "orchestration" "description" "Orchestration" "path" "/v1/%(tenant_id)s")) $api) }}
---
{{- $cfn := set (deepCopy $service.process) "override" (.Values.apiCfn.image | default "") }}
{{ include "library.wsgiAPI" (dict "root" . "process" $cfn "asks" $api.asks
     "name" "heat-api-cfn" "component" "api_cfn_deployment" "settings" .Values.apiCfn
     "keys" "any.yaook.cloud/api,heat.yaook.cloud/api-cfn,heat.yaook.cloud/heat-any-service"
     "port" 8000 "module" "heat.wsgi.cfn"
     "catalog" (dict "name" "heat-cfn" "type" "cloudformation" "description" "Orchestration for CloudFormation" "path" "/v1")) }}
---
{{ include "library.worker" (merge (dict
     "name" "heat-engine" "component" "engine" "settings" .Values.engine "asks" (dict "stop-wave" 18)
     "keys" "heat.yaook.cloud/engine,heat.yaook.cloud/heat-any-service"
     "cpu" "40m" "memory" "384Mi" "grace" (add .Values.engine.drainSeconds 10)
     "command" (list "heat-engine")) $service) }}
