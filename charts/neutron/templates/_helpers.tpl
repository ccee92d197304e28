{{/*
The annotations that give a database or ovn-northd a new image of OVN only after all nodes have theirs, as OVN requires. Takes
a list of the wave and the image.
*/}}
{{- define "neutron.afterNodes" -}}
windlass.dev/late-wave: "{{ first . }}"
windlass.dev/late-for: {{ last . | quote }}
{{- end }}

{{/* The settings of the nodes' relays, in JSON. Without ovnRelay, the relays are placed as the database's members are. Takes the root. */}}
{{- define "neutron.relay" -}}
{{- $database := .Values.setup.ovn.southboundOVSDB }}
{{- $likeMembers := pick $database "replicas" "image" "tolerations" "priorityClassName" "inactivityProbeMs" "scheduleRuleWhenUnsatisfiable" }}
{{- include "library.ovnRelay" (ternary $database.ovnRelay $likeMembers (hasKey $database "ovnRelay")) }}
{{- end }}
