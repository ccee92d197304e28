{{ include "library.dependencies" . }}
---
{{ include "library.config" (dict "root" . "input" (dict "backends" (keys .Values.backends | sortAlpha))) }}
---
{{ include "library.secret" (dict "root" . "name" "cinder-sudo" "component" "scripts" "asks" (dict "config" true)) }}
stringData:
  sudo: {{ .Files.Get "files/sudo" | quote }}
---
{{ include "library.secret" (dict "root" . "name" "cinder-scripts" "component" "scripts" "asks" (dict "config" true)) }}
stringData:
  remove_stale_services.py: {{ .Files.Get "files/remove_stale_services.py" | quote }}
