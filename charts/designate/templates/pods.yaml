{{- /* Designate has no rolling upgrade. */}}
{{- $cold := dict "root" . "asks" (dict "stop-wave" 16) }}
{{- $any := "designate.yaook.cloud/designate-any-service" }}
{{ include "library.wsgiAPI" (merge (dict
     "name" "designate-api" "component" "api_deployment" "settings" .Values.api
     "keys" (print "any.yaook.cloud/api,designate.yaook.cloud/api," $any)
     "process" (include "designate.process" (dict "root" . "with" (list "wsgi")) | fromYaml)
     "port" 9001 "module" "designate_wsgi" "uwsgi" (list "--pythonpath=/etc/windlass/wsgi")
     "catalog" (dict "name" "designate" "type" "dns" "description" "DNS")) $cold) }}
---
{{- /* The later file wins, so users can name another back end for the locks. */}}
{{ include "library.worker" (merge (dict
     "name" "designate-central" "component" "central" "settings" .Values.central "wave" 30
     "keys" (print "designate.yaook.cloud/central," $any)
     "process" (include "designate.process" (dict "root" . "with" (list "locks")) | fromYaml)
     "command" (list "designate-central" "--config-file=/etc/windlass/locks/locks.conf" "--config-file=/etc/designate/designate.conf")) $cold) }}
---
{{- /* A worker asks central for the pool only once. It mounts the file so that a changed pool restarts it. */}}
{{- $tunnel := include "designate.tunnel" (dict "root" . "port" 5353 "service" "designate-powerdns-control" "certificate" "/etc/windlass/cache-tls") }}
{{ include "library.worker" (merge (dict
     "name" "designate-worker" "component" "worker" "settings" .Values.worker
     "keys" (print "designate.yaook.cloud/worker," $any)
     "process" (include "designate.process" (dict "root" . "with" (list "pools")) | fromYaml)
     "command" (append (fromYamlArray $tunnel) "designate-worker")) $cold) }}
---
{{- /* Producers could share the zones through one memcached, but those of a lost producer would be left out while that is down. */}}
{{- $database := include "library.databaseInput" . | fromYaml }}
{{ include "library.worker" (merge (dict
     "name" "designate-producer" "component" "producer" "settings" .Values.producer
     "keys" (print "designate.yaook.cloud/producer," $any)
     "process" (include "designate.process" (dict "root" .) | fromYaml)
     "env" (list (dict "name" "MYSQL_PWD" "valueFrom" $database.password) | toYaml)
     "probe" (dict "exec" (dict "command" (list "/windlass/windlass-pod" "connected" "3306")))
     "command" (list "/windlass/windlass-pod" "alone" "--lock=designate-producer" (print "--host=" $database.host)
       (print "--user=" $database.user) "--trust=/etc/windlass/trust/ca-bundle.crt" "--" "designate-producer")) $cold) }}
---
{{- $mdns := merge (dict "name" "designate-mdns" "service" "designate-mdns" "component" "mdns" "settings" .Values.mdns "wave" 30 "port" 5354) $cold }}
{{ include "designate.proxy" $mdns }}
---
{{ include "library.worker" (merge (dict
     "keys" (print "designate.yaook.cloud/mdns," $any)
     "process" (include "designate.process" (dict "root" .) | fromYaml)
     "command" (list "designate-mdns")) (include "designate.behindProxy" $mdns | fromYaml) $mdns) }}
