{{ include "library.dependencies" . }}
---
{{- $kek := printf "%s-kek" (include "library.name" .) }}
{{ include "library.secret" (dict "root" . "name" $kek "component" "kek"
     "asks" (dict "password" "kek" "random-bytes" 32 "irreplaceable" true)) }}
---
{{ include "library.config" (dict "root" . "input" (dict "kek" (dict "secretKeyRef" (dict "name" $kek "key" "kek")))) }}
