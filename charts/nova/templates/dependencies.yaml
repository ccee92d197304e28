{{- include "nova.begin" . }}
{{- /* One backup of a server has all of its schemas. */}}
{{- $servers := list (include "library.databaseService" .) }}
{{- $trusted := list }}
{{- range list .api .cell0 .placement }}
{{ include "library.database" . }}
---
{{- $server := include "library.databaseService" . }}
{{- if not (has $server $servers) }}
{{- $servers = append $servers $server }}
{{- $trusted = append $trusted (print $server "-db-tls") }}
{{ include "library.upgradeBackup" . }}
---
{{- end }}
{{- end }}
{{- $_ := set . "trusted" $trusted }}
{{ include "library.dependencies" . }}
---
{{ include "library.keystoneUser" (dict "root" .placement) }}
---
# Never rotated: it would have to change on all nodes at once.
{{ include "library.secret" (dict "root" . "name" (include "nova.metadataSecret" .) "component" "metadata_secret" "asks" (dict "password" "password")) }}
---
{{ include "library.certificate" (dict "root" . "name" "nova-vnc" "component" "vnc_certificate" "ownCA" "nova-vnc-ca" "keptCA" true "host" "nova-vnc") }}
---
{{ include "library.config" (dict "root" . "input" (dict "apiDatabase" (include "library.databaseInput" .api | fromYaml)
     "metadataSecret" (dict "secretKeyRef" (dict "name" (include "nova.metadataSecret" .) "key" "password")))) }}
---
{{ include "library.config" (dict "root" .placement) }}
---
{{ include "library.secret" (dict "root" . "name" "nova-cell0" "component" "config" "asks" (dict "config" true "layered" "cell0.url")) }}
stringData:
  cell0.url: |
    format: text
    chart: nova
    file: cell0.url
    input:
      {{- merge (dict "database" (include "library.databaseInput" .cell0 | fromYaml)) (include "library.configInput" . | fromYaml) | toYaml | nindent 6 }}
---
{{ include "library.secret" (dict "root" . "name" "nova-chores" "component" "script" "asks" (dict "config" true)) }}
stringData:
  nova_chores.py: {{ .Files.Get "files/nova_chores.py" | quote }}
