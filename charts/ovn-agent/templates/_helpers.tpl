{{/* The settings of `windlass-pod chassis`. Takes the root. */}}
{{- define "ovnAgent.chassis" -}}
datapath: {{ .Values.datapath | default "system" }}
bridges: {{ .Values.bridgeConfig | default list | toJson }}
tunnelNetwork: {{ .Values.tunnelNetwork | default "" | quote }}
gateway: {{ ternary .Values.gateway (not (empty .Values.bridgeConfig)) (hasKey .Values "gateway") }}
availabilityZones: {{ .Values.availabilityZones | default list | toJson }}
mtu: {{ int .Values.mtu }}
ids:
  system-id: {{ include "library.nodeUUID" . | quote }}
  hostname: {{ include "library.name" . | quote }}
  ovn-encap-type: geneve
  # A new ovn-controller would otherwise replace the flows before it has read the whole database.
  ovn-ofctrl-wait-before-clear: "8000"
  ovn-remote: unix:/tmp/southbound.sock
  ovn-remote-probe-interval: "{{ int .Values.remoteInactivityProbeMs }}"
{{- end }}

{{/* The start of a command whose rest finds the southbound database at unix:/tmp/southbound.sock. It needs ovnAgent.relay in its env. */}}
{{- define "ovnAgent.tunnel" -}}
- /windlass/windlass-pod
- ovsdb-tunnel
- --route=southbound=$(RELAY)
- --
{{- end }}

{{- define "ovnAgent.relay" -}}
{name: RELAY, valueFrom: {configMapKeyRef: {name: neutron-relay, key: address}}}
{{- end }}
