{{- $name := printf "%s-db" (include "library.name" .) }}
{{ include "library.monitor" (dict "root" . "name" $name "monitor" "mysql_service_monitor" "component" "database" "wave" 10
     "port" 9104 "service" (printf "%s-frontend" $name) "secret" (printf "%s-tls" $name)) }}
---
# The proxy passes the database's TLS through, and so must not hold its key.
{{ include "library.certificate" (dict "root" . "name" (printf "%s-proxy-tls" $name) "component" "metrics_certificate"
     "issuerRef" .Values.frontendIssuerRef "service" (printf "%s-proxy-metrics" $name)) }}
---
{{ include "library.monitor" (dict "root" . "name" (printf "%s-proxy" $name) "monitor" "haproxy_service_monitor" "component" "db_proxy"
     "wave" 10 "port" 9101 "service" (printf "%s-proxy-metrics" $name) "secret" (printf "%s-proxy-tls" $name)) }}
