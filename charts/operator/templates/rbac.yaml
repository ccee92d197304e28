{{- $rules := include "operator.namespacedRules" . }}
{{- include "operator.role" (dict "root" . "kind" "ClusterRole" "name" .Release.Name
     "rules" (printf "%s\n%s" (empty .Values.namespaces | ternary $rules "") (include "operator.clusterRules" .))) }}
{{- range uniq .Values.namespaces }}
---
{{ include "operator.role" (dict "root" $ "kind" "Role" "name" (printf "%s-in-%s" $.Release.Name .) "namespace" . "rules" $rules) }}
{{- end }}
---
{{ include "operator.role" (dict "root" . "kind" "Role" "name" .Release.Name "namespace" .Release.Namespace
     "rules" (include "operator.ownRules" .)) }}
