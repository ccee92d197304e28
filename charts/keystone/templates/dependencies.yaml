{{ include "library.database" . }}
---
{{ include "library.upgradeBackup" . }}
---
{{ include "library.memcached" . }}
---
{{ include "library.trustBundle" (dict "root" . "name" "keystone-ca-certificates"
     "secrets" (list "keystone-api-tls" (printf "%s-db-tls" (include "library.databaseService" .))
       (printf "%s-memcached-tls" (include "library.dependencyName" .)))) }}
