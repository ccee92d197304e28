{{/*
The backup before an upgrade. Its wave is after the preflight Jobs and before the first that changes the schema. The
operator asks for it until the upgrade is committed. Takes the root.
*/}}
{{- define "library.upgradeBackup" -}}
{{- if dig "windlass" "backupFirst" false .Values.AsMap -}}
apiVersion: infra.yaook.cloud/v1
kind: MySQLBackup
{{ include "library.metadata" (dict "root" . "component" "upgrade_backup" "wave" 15 "asks" (dict "dispensable" true)
     "name" (printf "%s-before-%s" (include "library.dependencyName" .) (include "library.release" . | replace "." "-"))) }}
spec:
  serviceRef: {name: {{ include "library.databaseService" . | quote }}}
{{- end }}
{{- end }}
