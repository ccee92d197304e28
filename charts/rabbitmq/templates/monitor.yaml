{{- if .Values.enableExporter }}
{{- $name := printf "%s-mq" (include "library.name" .) }}
{{ include "library.monitor" (dict "root" . "name" $name "monitor" "amqp_service_monitor" "component" "amqpserver" "wave" 10
     "port" 15691 "service" (printf "%s-frontend" $name) "secret" (printf "%s-tls" $name)) }}
{{- end }}
