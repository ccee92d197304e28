{{- /* The field clients, which the members and the relays share. Takes the port. */}}
{{- define "ovsdb.clients" -}}
port: {{ . }}
pods:
  - matchLabels: {windlass.dev/ovn-client: "true"}
  # Octavia's pods lack that label until they have rolled after an upgrade of the operator.
  - matchLabels: {state.yaook.cloud/parent-plural: octaviadeployments, state.yaook.cloud/component: api_deployment}
{{- end }}

{{- $name := include "ovsdb.name" . }}
{{- $port := include "library.ovsdbPort" .Values.dbSchema }}
{{- $relayed := hasKey .Values "ovnRelay" }}
networkPolicies:
  {{ $name }}:
    selects: ovsdb
    members: true
    operatorPorts: [9201]
    openPorts: [9202]
    clients:
      {{- include "ovsdb.clients" $port | nindent 6 }}
  {{- if $relayed }}
  {{ $name }}-relay:
    selects: ovn_relay
    clients:
      {{- include "ovsdb.clients" $port | nindent 6 }}
  {{- end }}
  {{- if eq .Values.dbSchema "southbound" }}
  # A node connects from the host's network, until it has restarted with a certificate of its own for Neutron's relays.
  {{ $name }}{{ if $relayed }}-relay{{ end }}-nodes:
    annotations: {windlass.dev/while-on-nodes: {{ $name }}-client}
    selects: {{ if $relayed }}ovn_relay{{ else }}ovsdb{{ end }}
    openPorts: [{{ $port }}]
  {{- end }}
