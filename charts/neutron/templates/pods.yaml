{{- $service := dict "root" . "process" (include "library.ovnProcess" (dict "root" . "process" (include "neutron.process" . | fromYaml)) | fromYaml) }}
{{- $any := "network.yaook.cloud/neutron-any-service" }}
{{ include "library.wsgiAPI" (merge (dict
     "name" "neutron-api" "component" "api_deployment" "settings" .Values.api
     "keys" (print "any.yaook.cloud/api,network.yaook.cloud/neutron-api," $any)
     "port" 9696 "module" "neutron.wsgi.api" "uwsgi" (list "--ini=/etc/windlass/uwsgi/uwsgi.ini")
     "mounts" "- {name: uwsgi, mountPath: /etc/windlass/uwsgi}" "volumes" (include "library.secretVolume" (list "uwsgi" "neutron-uwsgi"))
     "catalog" (dict "name" "neutron" "type" "network" "description" "Networking")) $service) }}
{{- /* Existing clouds have no label for these, which were parts of the API's process. */}}
{{- range $field, $name := dict "periodicWorkers" "neutron-periodic-workers" "maintenanceWorker" "neutron-ovn-maintenance-worker" }}
---
{{ include "library.worker" (merge (dict
     "name" $name "component" (snakecase $field) "settings" (get $.Values $field) "wave" 40 "grace" 30
     "keys" (print "any.yaook.cloud/api,network.yaook.cloud/neutron-api," $any)
     "probe" (dict "exec" (dict "command" (list "/windlass/windlass-pod" "connected" "3306" "6641")))
     "command" (list $name "--config-file=/etc/neutron/neutron.conf")) $service) }}
{{- end }}
