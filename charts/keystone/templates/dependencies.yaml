{{ include "library.database" . }}
---
{{ include "library.memcached" . }}
---
{{ include "library.trustBundle" (dict "root" . "name" "keystone-ca-certificates"
     "secrets" (list "keystone-api-tls" (printf "%s-db-tls" (include "library.dependencyName" .)))) }}
