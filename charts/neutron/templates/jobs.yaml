{{- $service := dict "root" . "process" (include "neutron.process" . | fromYaml) }}
{{- $manage := list "neutron-db-manage" "--config-file=/etc/neutron/neutron.conf" }}
{{ include "library.checks" $service }}
---
{{- /* No supported release has one, but an image may bring a plugin that does. */}}
{{ include "library.job" (merge (dict "name" "neutron-migration-check" "wave" 10 "transition" "preflight"
     "command" (append $manage "has_offline_migrations")) $service) }}
---
{{ include "library.job" (merge (dict "name" "neutron-db-sync" "wave" 20 "transition" "install"
     "command" (concat $manage (list "upgrade" "heads"))) $service) }}
---
{{ include "library.job" (merge (dict "name" "neutron-db-upgrade-pre" "wave" 20 "transition" "upgrade"
     "command" (concat $manage (list "upgrade" "--expand"))) $service) }}
