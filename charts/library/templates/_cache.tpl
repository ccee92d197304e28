{{/*
A service's MemcachedService, and the certificate without which that admits no client. Takes the root.

Not every release's client speaks TLS, and none reads a renewed certificate, so the service's programs talk to a tunnel
on the pod's loopback.
*/}}
{{- define "library.memcached" -}}
{{- $name := include "library.dependencyName" . -}}
apiVersion: infra.yaook.cloud/v1
kind: MemcachedService
{{ include "library.metadata" (dict "root" . "name" $name "component" "memcached" "asks" (dict "spec-path" "spec.memcached" "dispensable" true)) }}
spec:
  tls: true
  {{- merge (pick .Values.AsMap "images" "imagePullSecrets" "serviceMonitor" "issuerRef") .Values.memcached | toYaml | nindent 2 }}
---
{{ include "library.certificate" (dict "root" . "name" (printf "%s-cache-tls" $name) "component" "certificate"
     "issuerRef" .Values.issuerRef "service" .Chart.Name) }}
{{- end }}

{{/* The servers as the service's programs see them, as input for its config.cue. */}}
{{- define "library.memcachedInput" -}}
servers:
  {{- range until (int .Values.memcached.replicas) }}
  - 127.0.0.1:{{ add 11211 . }}
  {{- end }}
{{- end }}

{{/* The start of a command that runs the rest with the tunnel. The pod must mount the certificate and the trust bundle. */}}
{{- define "library.memcachedTunnel" -}}
{{- $name := printf "%s-memcached" (include "library.cacheName" .) }}
{{- $domain := printf "%s.%s.svc.%s" $name .Release.Namespace (include "library.clusterDomain" .) -}}
- /windlass/windlass-pod
- tunnel
- --certificate=/etc/windlass/cache-tls
- --trust=/etc/windlass/trust/ca-bundle.crt
- --routes={{ range until (int .Values.memcached.replicas) }}{{ if . }},{{ end }}127.0.0.1:{{ add 11211 . }}={{ $name }}-{{ . }}.{{ $domain }}:11211{{ end }}
- --
{{- end }}
