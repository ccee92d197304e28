{{- $name := printf "%s-mq" (include "library.name" .) }}
{{- $domain := printf "%s.%s.svc.%s" $name .Release.Namespace (include "library.clusterDomain" .) }}
{{ include "library.secret" (dict "root" . "name" (printf "%s-admin" $name) "component" "admin_credentials"
     "asks" (dict "password" "password" "generation" (include "library.passwordGeneration" .))) }}
---
# Never rotated: members with different cookies cannot talk.
{{ include "library.secret" (dict "root" . "name" (printf "%s-cookie" $name) "component" "erlang_cookie"
     "asks" (dict "password" "cookie")) }}
---
{{ include "library.certificate" (dict "root" . "name" (printf "%s-tls" $name) "component" "certificate"
     "issuerRef" .Values.frontendIssuerRef "service" (printf "%s-frontend" $name)) }}
---
# It names every member that there can be, so a new one need not wait for it.
{{ include "library.certificate" (dict "root" . "name" (printf "%s-peer" $name) "component" "peer_certificate") }}
    {{- range until 7 }}
    - {{ $name }}-{{ . }}.{{ $domain }}
    {{- end }}
