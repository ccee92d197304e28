{{- define "ovsdb.name" -}}
{{ include "library.name" . }}-ovsdb
{{- end }}

{{/* The name of the Service that has every member. */}}
{{- define "ovsdb.domain" -}}
{{ include "ovsdb.name" . }}.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}
{{- end }}

{{/* The start of a command that finds the leader at unix:/tmp/client.sock. */}}
{{- define "ovsdb.tunnel" -}}
[/windlass/windlass-pod, ovsdb-tunnel, --leader, "--route=client={{ include "ovsdb.domain" . }}:{{ include "library.ovsdbPort" .Values.dbSchema }}", --]
{{- end }}

{{/* A server's config. Takes root, name, probe (for its clients), database (a file, or a relay's name) and model. */}}
{{- define "ovsdb.config" -}}
{{ include "library.secret" (dict "root" .root "name" .name "component" "config" "asks" (dict "config" true)) }}
stringData:
  server.json: {{ dict "databases" (dict .database .model) "remotes" (dict "punix:/tmp/db.sock" dict
    (printf "pssl:%s:[::]" (include "library.ovsdbPort" .root.Values.dbSchema)) (dict "inactivity-probe" (int .probe))) | toJson | quote }}
{{- end }}

{{/* The spec of a claim. Takes the values. */}}
{{- define "ovsdb.claim" -}}
accessModes: [ReadWriteOnce]
{{- with .storageClassName }}
storageClassName: {{ quote . }}
{{- end }}
resources:
  requests:
    storage: {{ toJson .storageSize }}
{{- end }}
