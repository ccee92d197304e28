{{ include "library.dependencies" . }}
---
{{ include "library.config" (dict "root" . "input" (include "designate.input" . | fromYaml)) }}
---
{{ include "designate.textFiles" (dict "root" . "name" "designate-locks" "files" (list "locks.conf")) }}
---
{{ include "designate.textFiles" (dict "root" . "name" "designate-pools" "files" (list "pools.yaml")) }}
{{- range $name := list "wsgi" "chores" }}
---
{{ include "library.secret" (dict "root" $ "name" (print "designate-" $name) "component" "script" "asks" (dict "config" true)) }}
stringData:
  designate_{{ $name }}.py: {{ $.Files.Get (printf "files/designate_%s.py" $name) | quote }}
{{- end }}
