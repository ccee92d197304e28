{{ include "library.dependencies" . }}
---
{{ include "library.config" (dict "root" . "input" (dict "backends" (keys (.Values.backends | default dict) | sortAlpha))) }}
