{{- $key := printf "%s-secret-key" (include "library.name" .) }}
{{- $service := printf "horizon.%s" .Release.Namespace }}
{{ include "library.memcached" . }}
---
{{ include "library.trustBundle" (dict "root" . "name" "horizon-ca-certificates" "secrets"
     (list (printf "%s-memcached-tls" (include "library.dependencyName" .)) (include "library.keystoneTrust" .))) }}
---
{{ include "library.secret" (dict "root" . "name" $key "component" "secret_key"
     "asks" (dict "password" "key" "random-bytes" 48 "generation" (include "library.passwordGeneration" .))) }}
---
{{ include "library.secret" (dict "root" . "name" "horizon-config" "component" "config"
     "asks" (dict "config" true "layered" "local_settings.py")) }}
stringData:
  local_settings.py: |
    format: text
    chart: horizon
    file: local_settings.py
    input:
      secretKey: {secretKeyRef: {name: {{ $key }}, key: key}}
      identity:
        {{- include "library.identityInput" . | nindent 8 }}
      memcached:
        {{- include "library.memcachedInput" . | nindent 8 }}
      sides:
        {{- range compact (list .Values.ingress (.Values.internal).ingress) }}
        - {fqdn: {{ quote .fqdn }}, port: {{ .port | default 443 }}}
        {{- end }}
      hosts: [horizon, {{ $service }}, {{ $service }}.svc, {{ $service }}.svc.{{ include "library.clusterDomain" . }}]
  {{- /* Horizon runs this among its settings, so that a snippet can change those that are there. */}}
  load_snippets.py: |
    import windlass_snippets
    windlass_snippets.load("/etc/horizon-extra", globals())
  {{- (.Files.Glob "files/*.py").AsConfig | nindent 2 }}
