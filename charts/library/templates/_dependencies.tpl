{{/* A service's database and cache are named after the resource and the chart, such as keystone-keystone. */}}
{{- define "library.dependencyName" -}}
{{ include "library.name" . }}-{{ .Chart.Name }}
{{- end }}

{{/*
The service's MySQLService and its login. Each password generation is a login of its own, so the new one exists before
the pods roll, and the old one is pruned after them. Takes the root.
*/}}
{{- define "library.database" -}}
{{- $name := include "library.dependencyName" . }}
{{- $login := include "library.databaseInput" . | fromYaml -}}
apiVersion: infra.yaook.cloud/v1
kind: MySQLService
{{ include "library.metadata" (dict "root" . "name" $name "component" "db" "asks" (dict "spec-path" "spec.database")) }}
spec:
  database: {{ $login.name }}
  {{- with .Values.issuerRef }}
  frontendIssuerRef: {{ toJson . }}
  {{- end }}
  {{- merge (pick .Values.AsMap "images" "imagePullSecrets") .Values.database | toYaml | nindent 2 }}
---
{{ include "library.secret" (dict "root" . "name" $login.password.secretKeyRef.name "component" "db_password"
     "asks" (dict "password" "password" "disposable" true)) }}
---
apiVersion: infra.yaook.cloud/v1
kind: MySQLUser
{{ include "library.metadata" (dict "root" . "component" "db_user"
     "name" (printf "%s-%s" $name (include "library.passwordGeneration" .))) }}
spec:
  user: {{ $login.user }}
  serviceRef: {name: {{ $name }}}
  passwordSecretKeyRef: {{ toJson $login.password.secretKeyRef }}
{{- end }}

{{/* How the service reaches its database, as input for its config.cue. */}}
{{- define "library.databaseInput" -}}
{{- $name := include "library.dependencyName" . }}
{{- $generation := include "library.passwordGeneration" . -}}
host: {{ $name }}-db-frontend.{{ .Release.Namespace }}.svc
name: {{ .Chart.Name }}
user: {{ .Chart.Name }}_{{ $generation }}
password:
  secretKeyRef: {name: {{ $name }}-login-{{ $generation }}, key: password}
timeoutClient: {{ .Values.database.timeoutClient | int }}
{{- end }}

{{- define "library.memcached" -}}
apiVersion: infra.yaook.cloud/v1
kind: MemcachedService
{{ include "library.metadata" (dict "root" . "name" (include "library.dependencyName" .) "component" "memcached"
     "asks" (dict "spec-path" "spec.memcached" "dispensable" true)) }}
spec:
  {{- merge (pick .Values.AsMap "images" "imagePullSecrets") .Values.memcached | toYaml | nindent 2 }}
{{- end }}

{{- define "library.memcachedInput" -}}
{{- $name := printf "%s-memcached" (include "library.dependencyName" .) -}}
servers:
  {{- range until (int .Values.memcached.replicas) }}
  - {{ $name }}-{{ . }}.{{ $name }}.{{ $.Release.Namespace }}.svc.{{ include "library.clusterDomain" $ }}:11211
  {{- end }}
{{- end }}
