{{/* The AMQPServer that holds the service's queues: its own, or the one that the spec names. Takes the root. */}}
{{- define "library.messageQueueServer" -}}
{{ (.Values.messageQueue.serverRef).name | default (include "library.dependencyName" .) }}
{{- end }}

{{/*
The service's login, and its AMQPServer unless the spec names one. As with library.database, each password generation
is a login of its own. Takes the root.
*/}}
{{- define "library.messageQueue" -}}
{{- $name := include "library.dependencyName" . }}
{{- $login := include "library.messageQueueInput" . | fromYaml }}
{{- if not .Values.messageQueue.serverRef }}
apiVersion: infra.yaook.cloud/v1
kind: AMQPServer
{{ include "library.metadata" (dict "root" . "name" $name "component" "mq" "asks" (dict "spec-path" "spec.messageQueue")) }}
spec:
  {{- with .Values.issuerRef }}
  frontendIssuerRef: {{ toJson . }}
  {{- end }}
  {{- merge (pick .Values.AsMap "images" "imagePullSecrets") .Values.messageQueue | toYaml | nindent 2 }}
---
{{- end }}
{{ include "library.secret" (dict "root" . "name" $login.password.secretKeyRef.name "component" "mq_password"
     "asks" (dict "password" "password" "disposable" true)) }}
---
apiVersion: infra.yaook.cloud/v1
kind: AMQPUser
{{ include "library.metadata" (dict "root" . "component" "mq_user"
     "name" (printf "%s-%s" $name (include "library.passwordGeneration" .))) }}
spec:
  user: {{ quote $login.user }}
  serverRef: {name: {{ include "library.messageQueueServer" . | quote }}}
  virtualHost: {{ quote $login.virtualHost }}
  passwordSecretKeyRef: {{ toJson $login.password.secretKeyRef }}
{{- end }}

{{/* How the service reaches its queues, as input for its config.cue. The CA to trust is in the Secret tlsSecret. */}}
{{- define "library.messageQueueInput" -}}
{{- $name := include "library.dependencyName" . }}
{{- $server := include "library.messageQueueServer" . }}
{{- $generation := include "library.passwordGeneration" . -}}
host: {{ $server }}-mq-frontend.{{ .Release.Namespace }}.svc
port: 5671
tlsSecret: {{ $server }}-mq-tls
virtualHost: {{ ternary "/" $name (empty .Values.messageQueue.serverRef) | quote }}
user: {{ $name }}-{{ $generation }}
password:
  secretKeyRef: {name: {{ $name }}-mq-login-{{ $generation }}, key: password}
{{- end }}
