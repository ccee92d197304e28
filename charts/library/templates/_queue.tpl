{{/* The AMQPServer that holds the service's queues: its own, or the one that the spec names. Takes the root. */}}
{{- define "library.messageQueueServer" -}}
{{ ((.messageQueue | default .Values.messageQueue).serverRef).name | default (include "library.dependencyName" .) }}
{{- end }}

{{/*
The service's login, and its AMQPServer unless the spec names one. As with library.database, each password generation
is a login of its own. Takes the root.
*/}}
{{- define "library.messageQueue" -}}
{{- $name := include "library.dependencyName" . }}
{{- $login := include "library.messageQueueInput" . | fromYaml }}
{{- $block := .messageQueue | default .Values.messageQueue }}
{{- if not $block.serverRef }}
apiVersion: infra.yaook.cloud/v1
kind: AMQPServer
{{ include "library.metadata" (dict "root" . "name" $name "component" "mq" "asks" (dict "spec-path" (.queueField | default "spec.messageQueue"))) }}
spec:
  {{- with .Values.issuerRef }}
  frontendIssuerRef: {{ toJson . }}
  {{- end }}
  {{- merge (pick .Values.AsMap "images" "imagePullSecrets" "serviceMonitor") $block | toYaml | nindent 2 }}
---
{{- end }}
{{ include "library.queueUser" (dict "root" . "server" (include "library.messageQueueServer" .) "login" $login) }}
{{- end }}

{{/* An AMQPUser and its password. Takes root, server and login (see library.queueInput), and optionally wave and dispensable. */}}
{{- define "library.queueUser" -}}
{{ include "library.secret" (dict "root" .root "name" .login.password.secretKeyRef.name "component" "mq_password"
     "asks" (dict "password" "password" "disposable" true)) }}
---
apiVersion: infra.yaook.cloud/v1
kind: AMQPUser
{{ include "library.metadata" (dict "root" .root "component" "mq_user" "name" .login.user "wave" .wave "asks" (pick . "dispensable")) }}
spec:
  user: {{ quote .login.user }}
  serverRef: {name: {{ quote .server }}}
  virtualHost: {{ quote .login.virtualHost }}
  passwordSecretKeyRef: {{ toJson .login.password.secretKeyRef }}
  {{- with index .root.Chart.Annotations "windlass.dev/expiring-queues" }}
  expiringQueues: {{ toJson (splitList "," .) }}
  {{- end }}
{{- end }}

{{/* How the service reaches its queues, as input for its config.cue. Takes the root. */}}
{{- define "library.messageQueueInput" -}}
{{ include "library.queueInput" (dict "root" . "server" (include "library.messageQueueServer" .)
     "virtualHost" (ternary "/" (include "library.dependencyName" .) (empty (.messageQueue | default .Values.messageQueue).serverRef))) }}
{{- end }}

{{/* The same for any server. Takes root, server and virtualHost. The CA to trust is in the Secret tlsSecret. */}}
{{- define "library.queueInput" -}}
{{- $name := include "library.dependencyName" .root }}
{{- $generation := include "library.passwordGeneration" .root -}}
host: {{ .server }}-mq-frontend.{{ .root.Release.Namespace }}.svc
port: 5671
tlsSecret: {{ .server }}-mq-tls
virtualHost: {{ quote .virtualHost }}
user: {{ $name }}-{{ $generation }}
password:
  secretKeyRef: {name: {{ $name }}-mq-login-{{ $generation }}, key: password}
{{- end }}
