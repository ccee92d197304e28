{{- $name := include "ovsdb.name" . }}
{{- /* The server has no logins, and admits every certificate of its CA. So that CA signs nothing else. */}}
{{- $certificate := dict "root" . "component" "certificate" "ownCA" (print $name "-ca") }}
{{ include "library.certificate" (merge (dict "name" (print $name "-tls") "service" $name) $certificate) }}
    - {{ $name }}-frontend.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}
---
{{ include "library.certificate" (merge (dict "name" (print $name "-client") "host" (print $name "-client")) $certificate) }}
---
{{ include "ovsdb.config" (dict "root" . "name" (print $name "-config") "probe" .Values.inactivityProbeMs
     "database" "/var/lib/ovsdb/cluster.db" "model" (dict "service-model" "clustered")) }}
