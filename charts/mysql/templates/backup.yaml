{{- $name := printf "%s-db" (include "library.name" .) }}
{{- $s3 := ((.Values.backup).targets).s3 }}
{{- range $step, $container := dict "dump" "backup-creator" "ship" "backup-shifter" }}
{{- $job := dict "root" $ "name" (printf "%s-%s" $name $step) "component" (replace "-" "_" $container) "wave" 10 }}
{{- $main := dict "root" $ "name" $container "image" "mariadb" "override" $.Values.image
      "cpu" "100m" "memory" "128Mi" "resources" $.Values.resources }}
---
# Only a pattern: the operator makes the Jobs of backups and restores from it, and adds the backup volume.
apiVersion: batch/v1
kind: CronJob
{{ include "library.metadata" (merge (dict "asks" (dict
     "scheduling-keys" "infra.yaook.cloud/db,infra.yaook.cloud/any")) $job) }}
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      backoffLimit: 4
      podReplacementPolicy: Failed
      template:
        {{- include "library.pod" (merge (dict "container" $container "id" 10002
              "settings" (omit $.Values.AsMap "scheduleRuleWhenUnsatisfiable")) $job) | nindent 8 }}
          restartPolicy: Never
          initContainers:
            {{- include "library.installer" $main | nindent 12 }}
          containers:
            {{- include "library.container" $main | nindent 12 }}
              command:
                - /windlass/windlass-pod
                - backup
                {{- if eq $step "dump" }}
                - --host={{ $name }}-frontend.{{ $.Release.Namespace }}.svc
                {{- end }}
              env:
                - name: BACKUP_SETTINGS
                  value: {{ include "library.literal" (toJson ($.Values.backup | default dict)) }}
              volumeMounts:
                {{- if eq $step "dump" }}
                - {name: admin, mountPath: /etc/windlass/admin}
                - {name: tls, mountPath: /etc/windlass/tls}
                {{- else if $s3 }}
                - {name: s3, mountPath: /etc/windlass/s3}
                {{- end }}
                {{- include "library.mounts" $.Values | nindent 16 }}
          volumes:
            {{- if eq $step "dump" }}
            {{- include "library.secretVolume" (list "admin" (printf "%s-admin" $name)) | nindent 12 }}
            - name: tls
              secret:
                secretName: {{ $name }}-tls
                optional: true
                items: [{key: ca.crt, path: ca.crt}, {key: tls.crt, path: tls.crt}]
            {{- else if $s3 }}
            # Optional, so that a missing Secret fails a backup and does not hold the database.
            - name: s3
              secret: {secretName: {{ quote $s3.credentialRef.name }}, optional: true, defaultMode: 0440}
            {{- end }}
            {{- include "library.volumes" $.Values | nindent 12 }}
{{- end }}
