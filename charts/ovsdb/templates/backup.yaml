{{- with $backup := .Values.backup }}
{{- $name := include "ovsdb.name" $ }}
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "library.metadata" (dict "root" $ "name" (print $name "-backups") "component" "backups" "wave" 40 "asks" (dict "claim" "spec")) }}
spec:
  {{- include "ovsdb.claim" $.Values | nindent 2 }}
---
{{- $mounts := list "- {name: client, mountPath: /etc/windlass/client}" "- {name: backups, mountPath: /var/lib/backups}" }}
{{- $volumes := list (include "library.secretVolume" (list "client" (print $name "-client")))
      (printf "- {name: backups, persistentVolumeClaim: {claimName: %s-backups}}" $name) }}
{{- with (.targets).s3 }}
{{- /* Optional, so that a missing Secret fails a backup and does not hold the database. */}}
{{- $volumes = append $volumes (printf "- {name: s3, secret: {secretName: %s, optional: true, defaultMode: 0440}}" (quote .credentialRef.name)) }}
{{- $mounts = append $mounts "- {name: s3, mountPath: /etc/windlass/s3}" }}
{{- end }}
{{- $job := dict "root" $ "container" "backup-creator" "resources" $.Values.resources "memory" "64Mi"
      "settings" (omit $.Values.AsMap "scheduleRuleWhenUnsatisfiable")
      "process" (dict "image" "ovn" "override" $.Values.image "id" 10018 "jobKeys" "infra.yaook.cloud/ovsdb,infra.yaook.cloud/any"
        "prefix" (include "ovsdb.tunnel" $ | fromYamlArray) "mounts" (join "\n" $mounts) "volumes" (join "\n" $volumes)
        "env" (printf "- {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}\n- {name: BACKUP_SETTINGS, value: %s}"
          (include "library.literal" (omit . "restore" | toJson)))) }}
{{- $command := list "/windlass/windlass-pod" "ovsdb-backup" (printf "--prefix=%s/%s" $.Release.Namespace $name) }}
{{ include "library.cronJob" (merge (dict "name" (print $name "-backup") "component" "backup" "schedule" .schedule
     "command" (append $command "unix:/tmp/client.sock")) $job) }}
{{- with .restore }}
---
{{ include "library.job" (merge (dict "name" (print $name "-restore") "component" "restore" "wave" 41 "transition" "change" "inputs" .
     "command" (concat $command (list (print "--restore=" .) "unix:/tmp/client.sock"))) $job) }}
{{- end }}
{{- end }}
