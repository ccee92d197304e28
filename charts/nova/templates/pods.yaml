{{- include "nova.begin" . }}
{{- $any := "compute.yaook.cloud/nova-any-service" }}
{{ include "library.wsgiAPI" (dict "root" . "process" (include "nova.placementProcess" . | fromYaml)
     "name" "placement" "component" "placement_api" "settings" .Values.placement "wave" 30
     "keys" (print "any.yaook.cloud/api,compute.yaook.cloud/placement," $any)
     "port" 8778 "module" "placement.wsgi.api" "health" "/"
     "catalog" (dict "name" "placement" "type" "placement" "description" "Placement")) }}
{{- /* Each reads only at its start which versions the hypervisors speak, so an upgrade restarts it again after those. */}}
{{- range $step, $name := list "conductor" "scheduler" }}
---
{{ include "library.worker" (dict "root" $ "process" (include "nova.process" (dict "root" $) | fromYaml)
     "name" (print "nova-" $name) "component" (printf "nova_%s_sfs" $name) "settings" (get $.Values $name)
     "wave" (add 35 $step) "asks" (dict "restart-wave" 45) "keys" (printf "compute.yaook.cloud/nova-%s,%s" $name $any)
     "stateful" true "grace" 200 "memory" "320Mi" "command" (list (print "nova-" $name))) }}
{{- end }}
---
{{ include "library.worker" (dict "root" . "process" (include "nova.process" (dict "root" . "with" (list "chores")) | fromYaml)
     "name" "nova-host-discovery" "component" "host_discovery" "settings" (set (deepCopy .Values.scheduler) "replicas" 1)
     "wave" 36 "keys" (print "compute.yaook.cloud/nova-scheduler," $any) "grace" 10
     "probe" (dict "exec" (dict "command" (list "/windlass/windlass-pod" "connected" "3306")))
     "command" (list "python3" "/etc/windlass/chores/nova_chores.py" "map-hosts")) }}
---
{{ include "library.wsgiAPI" (dict "root" . "process" (include "nova.process" (dict "root" . "host" "nova-api") | fromYaml)
     "name" "nova-api" "component" "nova_api" "settings" .Values.api "asks" (dict "restart-wave" 46)
     "keys" (print "any.yaook.cloud/api,compute.yaook.cloud/nova-api," $any)
     "port" 8774 "module" "nova.wsgi.osapi_compute" "health" "/"
     "catalog" (dict "name" "nova" "type" "compute" "path" "/v2.1" "description" "Compute")) }}
---
{{ include "library.wsgiAPI" (dict "root" .
     "process" (include "nova.process" (dict "root" . "host" "nova-metadata" "settings" .Values.metadata) | fromYaml)
     "name" "nova-metadata" "component" "nova_metadata" "settings" .Values.metadata
     "keys" (print "any.yaook.cloud/api,compute.yaook.cloud/nova-metadata," $any)
     "port" 8775 "module" "nova.wsgi.metadata" "health" "/") }}
---
{{- /* The public side is the port + 1, where existing routes expect it. */}}
{{ include "library.api" (dict "root" . "process" (include "nova.process" (dict "root" . "settings" .Values.vnc "with" (list "vnc")) | fromYaml)
     "name" "nova-novncproxy" "service" "vnc" "container" "nova-novncproxy" "component" "vnc" "settings" .Values.vnc
     "wave" 40 "asks" (dict "restart-wave" 46) "keys" (print "any.yaook.cloud/api,compute.yaook.cloud/vnc," $any)
     "port" 6079 "health" "/vnc_lite.html" "cpu" "20m" "memory" "192Mi" "command" (list "python3" "-c" (.Files.Get "files/novncproxy.py"))) }}
---
{{- $login := include "library.loginInput" (dict "root" .) | fromYaml }}
{{- $queue := include "library.messageQueueInput" . | fromYaml }}
{{- $compute := .Values.compute | default dict }}
{{ include "library.nodeSet" (dict "root" . "name" "nova-compute" "kind" "NovaComputeNode" "wave" 42 "requires" "NeutronOVNAgent"
     "keys" (list "compute.yaook.cloud/hypervisor") "path" "spec.compute" "configTemplates" $compute.configTemplates
     "maxParallelMigrations" .Values.eviction.maxParallelMigrations
     "template" (merge (omit $compute "configTemplates") (pick .Values.AsMap "keystoneRef" "images" "imagePullSecrets") (dict
       "targetRelease" (include "library.release" .) "region" (pick .Values.region "name") "console" (pick .Values.vnc.ingress "fqdn" "port")
       "login" (dict "user" $login.user "secretName" $login.password.secretKeyRef.name)
       "queue" (dict "server" (include "library.messageQueueServer" .) "virtualHost" $queue.virtualHost
         "user" $queue.user "secretName" $queue.password.secretKeyRef.name)))) }}
