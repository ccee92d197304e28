{{- $name := printf "%s-db" (include "library.name" .) }}
{{ include "library.secret" (dict "root" . "name" (printf "%s-admin" $name) "component" "admin_credentials"
     "asks" (dict "password" "password" "generation" (include "library.passwordGeneration" .))) }}
---
{{ include "library.certificate" (dict "root" . "name" (printf "%s-tls" $name) "component" "certificate"
     "issuerRef" .Values.frontendIssuerRef "service" (printf "%s-frontend" $name)) }}
---
# Galera admits every certificate of its CA as a member.
{{ include "library.certificate" (dict "root" . "name" (printf "%s-replication-tls" $name)
     "component" "replication_certificate" "ownCA" (printf "%s-replication-ca" $name) "service" $name) }}
---
{{ include "library.secret" (dict "root" . "name" (printf "%s-config" $name) "component" "config"
     "asks" (dict "config" true "layered" "my.cnf")) }}
stringData:
  my.cnf: |
    format: mariadb
    chart: mysql
    file: my.cnf
    input: {}
    user:
      path: spec.mysqlConfig
      options:
        {{- toYaml .Values.mysqlConfig | nindent 8 }}
