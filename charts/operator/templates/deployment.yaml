{{- if .Values.maintenanceWindow }}
{{- fail "maintenanceWindow: Helm cannot wait for it. Install the operator through the OpenStack resource, or remove it." }}
{{- end }}
{{- $args := list }}
{{- range .Values.kinds }}
{{- $args = append $args (print "--kinds=" (include "operator.plural" (dict "root" $ "name" . "at" "kinds"))) }}
{{- end }}
{{- range $kind, $own := .Values.deployments }}
{{- $plural := include "operator.plural" (dict "root" $ "name" $kind "at" (print "deployments." $kind)) }}
{{- if has (print "--except-kinds=" $plural) $args }}
{{- fail (printf "deployments.%s: the kind is given twice." $kind) }}
{{- end }}
{{- $args = append $args (print "--except-kinds=" $plural) }}
{{ include "operator.deployment" (dict "root" $ "name" (printf "%s-%s" $.Release.Name (lower $kind))
     "replicas" (dig "replicas" 1 $own) "resources" ($own.resources | default $.Values.resources) "args" (list (print "--kinds=" $plural))) }}
---
{{- end }}
{{ include "operator.deployment" (dict "root" . "name" .Release.Name
     "replicas" .Values.replicas "resources" .Values.resources "args" $args "webhook" .Values.webhook.enabled) }}
