{{- $name := printf "%s-memcached" (include "library.name" .) }}
{{ include "library.monitor" (dict "root" . "name" $name "monitor" "memcache_service_monitor" "component" "memcached"
     "port" 9150 "service" $name "secret" (ternary (printf "%s-tls" $name) "" .Values.tls)) }}
