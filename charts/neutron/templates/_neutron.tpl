{{/* How Neutron's programs run, with no way to OVN. Takes the root. */}}
{{- define "neutron.process" -}}
{{ include "library.process" (dict "root" . "id" 10019 "env" "- {name: OS_NEUTRON_CONFIG_FILES, value: neutron.conf}") }}
{{- end }}
