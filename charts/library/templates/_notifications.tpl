{{/*
A service's notifications go to the virtual host of the service that reads them, such as Ceilometer. The sender has a login of its own
there. While the namespace has no such reader, the entry notifications has no destination, and the service sends nothing.
*/}}

{{/* What .Dependencies.notifications has for the entry notifications. The login is what oslo.#QueueInput describes. */}}
{{- define "library.notificationsConnection" -}}
{{- with .destination | default (dig "windlass" "notifications" "" .root.Values.AsMap) }}
{{- $user := $.user | default (printf "%s-notify-%s" (include "library.dependencyName" $.root) (include "library.passwordGeneration" $.root)) -}}
destination: {{ pick . "server" "virtualHost" "topic" | toJson }}
tlsSecret: {{ print .server "-mq-tls" | quote }}
login:
  {{- include "library.queueAddress" (list $.root .server) | nindent 2 }}
  virtualHost: {{ quote .virtualHost }}
  user: {{ $user }}
  password:
    secretKeyRef: {name: {{ $user }}-mq-login, key: password}
{{- end }}
{{- end }}

{{/*
The sender's AMQPUser and its password. Takes the entry notifications.

oslo.messaging declares and binds a topic's queues before it publishes. The login may do so only for the topic that is read, so no
other queue can fill up. It may not consume from those queues.
*/}}
{{- define "library.notifications" -}}
{{- with .root.Dependencies.notifications }}
{{- $exchange := $.exchange | default "" | regexQuoteMeta | default "[^.]+" }}
{{- $declared := printf `^(%s|%s\.\w+)$` $exchange (regexQuoteMeta .destination.topic) }}
{{- include "library.disposablePassword" (dict "root" $.root "name" .login.password.secretKeyRef.name "component" "notifications_password") }}
---
apiVersion: infra.yaook.cloud/v1
kind: AMQPUser
{{ include "library.metadata" (dict "root" $.root "name" .login.user "component" "notifications_user") }}
    windlass.dev/dispensable: "true"
spec:
  user: {{ quote .login.user }}
  serverRef: {name: {{ quote .destination.server }}}
  virtualHost: {{ quote .destination.virtualHost }}
  passwordSecretKeyRef: {{ toJson .login.password.secretKeyRef }}
  permissions: {{ dict "configure" $declared "write" $declared "read" (printf "^%s$" $exchange) | toJson }}
{{- end }}
{{- end }}

{{/* The destination of the notifications that a chart reads on its own virtual host. Takes a list of the root and the topic. */}}
{{- define "library.notificationsDestination" -}}
{{- $queue := (first .).Dependencies.messageQueue }}
{{- dict "server" $queue.server "virtualHost" $queue.login.virtualHost "topic" (last .) | toJson }}
{{- end }}
