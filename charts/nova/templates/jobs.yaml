{{- include "nova.begin" . }}
{{- $nova := dict "root" . "process" (include "nova.process" (dict "root" .) | fromYaml) }}
{{- $placement := dict "root" .placement "process" (include "nova.placementProcess" . | fromYaml) }}
{{ include "library.checks" $nova }}
---
{{ include "library.checks" $placement }}
{{- range $suffix, $transition := dict "db-sync" "install" "db-upgrade-pre" "upgrade" }}
---
{{ include "library.job" (merge (dict "name" (print "placement-" $suffix) "wave" 18 "transition" $transition
     "command" (list "placement-manage" "db" "sync")) $placement) }}
---
{{ include "library.job" (merge (dict "name" (print "nova-api-" $suffix) "wave" 19 "transition" $transition
     "command" (list "nova-manage" "api_db" "sync")) $nova) }}
---
{{ include "library.job" (merge (dict "name" (print "nova-" $suffix) "wave" 21 "transition" $transition
     "command" (list "nova-manage" "db" "sync")) $nova) }}
{{- end }}
---
{{- $script := list "python3" "/etc/windlass/chores/nova_chores.py" }}
{{- $cell0 := include "library.databaseInput" .cell0 | fromYaml }}
{{- /* The map has cell0's password, and gets each new one before any pod does. */}}
{{ include "library.job" (dict "root" . "process" (include "nova.process" (dict "root" . "with" (list "chores" "cell0")) | fromYaml)
     "name" "nova-map-cells" "wave" 20 "transition" "change" "inputs" (printf "%s@%s" $cell0.user $cell0.host)
     "follows" $cell0.password.secretKeyRef.name "command" (append $script "map-cells")) }}
---
{{ include "library.job" (merge (dict "name" "nova-db-upgrade-post" "wave" 50 "transition" "upgrade"
     "command" (list "nova-manage" "db" "online_data_migrations")) $nova) }}
---
{{ include "library.job" (merge (dict "name" "placement-db-upgrade-post" "wave" 50 "transition" "upgrade"
     "command" (list "placement-manage" "db" "online_data_migrations")) $placement) }}
---
{{ include "library.cronJob" (dict "root" . "process" (include "nova.process" (dict "root" . "with" (list "chores")) | fromYaml)
     "name" "nova-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (concat $script (list "clean" (.Values.databaseCleanup.deletionTimeRange | int | toString)))) }}
{{- with .Values.placementCleanup }}
---
{{- /* 4 says that it has removed some. */}}
{{ include "library.cronJob" (merge (dict "name" "placement-cleanup" "schedule" .schedule "exit" (list "--warning-code=4")
     "command" (list "nova-manage" "placement" "audit" "--verbose" "--delete")) $nova) }}
{{- end }}
