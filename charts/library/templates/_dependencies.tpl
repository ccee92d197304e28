{{/* A service's database and cache are named after the resource and the chart, such as keystone-keystone. */}}
{{- define "library.dependencyName" -}}
{{ include "library.name" . }}-{{ .Chart.Name }}
{{- end }}

{{/*
The chart whose cache and trust bundle a service uses. That is its own, unless the root is that of a chart's second
service: a dict of Values, Release, Files, Chart (with the service as its Name), database, and owner.
*/}}
{{- define "library.owner" -}}
{{ .owner | default .Chart.Name }}
{{- end }}

{{- define "library.cacheName" -}}
{{ include "library.name" . }}-{{ include "library.owner" . }}
{{- end }}

{{/* The MySQLService that holds the service's schema: its own, or the one that the spec names. */}}
{{- define "library.databaseService" -}}
{{ ((.database | default .Values.database).serviceRef).name | default (include "library.dependencyName" .) }}
{{- end }}

{{/*
The service's login, and its MySQLService unless the spec names one. Each password generation is a login of its own, so the new one exists before
the pods roll, and the old one is pruned after them. Takes the root.
*/}}
{{- define "library.database" -}}
{{- $name := include "library.dependencyName" . }}
{{- $service := include "library.databaseService" . }}
{{- $login := include "library.databaseInput" . | fromYaml }}
{{- $block := .database | default .Values.database }}
{{- $field := .databaseField | default "spec.database" }}
{{- if not $block.serviceRef }}
apiVersion: infra.yaook.cloud/v1
kind: MySQLService
{{ include "library.metadata" (dict "root" . "name" $name "component" (print (.prefix | default "") "db") "asks" (dict "spec-path" $field)) }}
spec:
  database: {{ $login.name }}
  {{- with .Values.issuerRef }}
  frontendIssuerRef: {{ toJson . }}
  {{- end }}
  {{- merge (pick .Values.AsMap "images" "imagePullSecrets" "serviceMonitor") $block | toYaml | nindent 2 }}
---
{{- end }}
{{ include "library.secret" (dict "root" . "name" $login.password.secretKeyRef.name "component" "db_password"
     "asks" (dict "password" "password" "disposable" true)) }}
---
apiVersion: infra.yaook.cloud/v1
kind: MySQLUser
{{ include "library.metadata" (dict "root" . "component" "db_user"
     "name" (printf "%s-%s" $name (include "library.passwordGeneration" .))
     "asks" (dict "data-at" (printf "schema %s of MySQLService %s" $login.name $service) "data-field" (print $field ".serviceRef")
       "unversioned" (and (hasKey . "database") (not .versioned)))) }}
spec:
  user: {{ $login.user }}
  serviceRef: {name: {{ quote $service }}}
  database: {{ $login.name }}
  passwordSecretKeyRef: {{ toJson $login.password.secretKeyRef }}
{{- end }}

{{/* How the service reaches its database, as input for its config.cue. */}}
{{- define "library.databaseInput" -}}
{{- $name := include "library.dependencyName" . }}
{{- $generation := include "library.passwordGeneration" . }}
{{- $schema := replace "-" "_" .Chart.Name -}}
host: {{ include "library.databaseService" . }}-db-frontend.{{ .Release.Namespace }}.svc
name: {{ $schema }}
user: {{ $schema }}_{{ $generation }}
password:
  secretKeyRef: {name: {{ $name }}-login-{{ $generation }}, key: password}
timeoutClient: {{ (.database | default .Values.database).timeoutClient | int }}
{{- end }}

{{/*
Renders library.database, databaseInput, databaseService or upgradeBackup for a further database, whose schema does not
follow the service's release. Takes root, name (a block of the spec that has the field database) and template.
*/}}
{{- define "library.secondDatabase" -}}
{{ include .template (dict "Values" .root.Values "Release" .root.Release "Chart" (dict "Name" .name "Annotations" .root.Chart.Annotations)
     "database" (get .root.Values .name).database "databaseField" (printf "spec.%s.database" .name) "prefix" (print .name "_")) }}
{{- end }}
