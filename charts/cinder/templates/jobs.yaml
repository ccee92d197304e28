{{/* The services and clusters that run, as Cinder names them in its records. */}}
{{- define "cinder.services" -}}
{{- range until (int .Values.scheduler.replicas) }}
- cinder-scheduler:cinder-scheduler-{{ . }}
{{- end }}
{{- range $name, $backend := .Values.backends }}
{{- range until (int (dig "volume" "replicas" 1 $backend)) }}
- {{ print "cinder-volume:" (include "cinder.host" (list $name $backend .)) | quote }}
{{- end }}
{{- if dig "volume" "cluster" false $backend }}
- {{ printf "cluster:cinder@%s" $name | quote }}
{{- end }}
{{- end }}
{{- range $name, $backup := .Values.backup }}
{{- range until (int (dig "replicas" 1 $backup)) }}
- {{ printf "cinder-backup:cinder-backup-%s-%d" $name . | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- $job := dict "root" . "process" (include "cinder.process" (dict "root" .) | fromYaml) }}
{{ include "library.checks" $job }}
---
{{- $sync := list "cinder-manage" "db" "sync" }}
{{ include "library.job" (merge (dict "name" "cinder-db-sync" "wave" 20 "transition" "install" "command" $sync) $job) }}
---
{{- /* With all services stopped, their records can say at once that they speak the new versions. */}}
{{ include "library.job" (merge (dict "name" "cinder-db-upgrade-pre" "wave" 20 "transition" "upgrade"
     "command" (ternary $sync (append $sync "--bump-versions") (empty (include "library.skipsRelease" .)))) $job) }}
---
{{- $services := include "cinder.services" . | fromYamlArray }}
{{- $cleanup := dict "root" . "command" (concat (list "python3" "/etc/windlass/scripts/remove_stale_services.py") $services)
      "process" (include "cinder.process" (dict "root" . "mounts" "- {name: scripts, mountPath: /etc/windlass/scripts}"
        "volumes" (include "library.secretVolume" (list "scripts" "cinder-scripts"))) | fromYaml) }}
{{ include "library.job" (merge (dict "name" "cinder-service-cleanup-pre" "wave" 21 "transition" "upgrade") $cleanup) }}
---
{{- /* In an upgrade this comes between the roll and the second restart. */}}
{{ include "library.job" (merge (dict "name" "cinder-service-cleanup" "wave" 44 "transition" "change"
     "inputs" (list (include "library.release" .) $services | toJson | sha256sum)) $cleanup) }}
---
{{ include "library.job" (merge (dict "name" "cinder-db-upgrade-post" "wave" 50 "transition" "upgrade"
     "command" (list "cinder-manage" "db" "online_data_migrations")) $job) }}
---
{{ include "library.cronJob" (merge (dict "name" "cinder-db-cleanup" "schedule" .Values.databaseCleanup.schedule
     "command" (list "cinder-manage" "db" "purge" (toString .Values.databaseCleanup.deletionTimeRange))) $job) }}
