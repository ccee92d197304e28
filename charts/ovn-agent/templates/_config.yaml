{{- $node := include "library.name" . }}
# OVN lets a node change only the chassis whose name is the certificate's common name.
certificates:
  ovn-chassis-{{ $node }}:
    component: chassis_certificate
    commonName: {{ include "library.nodeUUID" . | quote }}
    host: {{ include "library.nodeUUID" . | quote }}
    ownCA: neutron-chassis-ca
    keptCA: true
{{- with .Values.novaRef }}

configs:
  metadata-agent-config-{{ $node }}:
    files:
      - name: metadata-agent.conf
        format: oslo
        schema: neutron
        options: spec.neutronMetadataAgentConfig
        input:
          node: {{ quote $node }}
          novaHost: nova-metadata.{{ $.Release.Namespace }}.svc
          sharedSecret: {secretKeyRef: {name: {{ print .name "-metadata-secret" | quote }}, key: password}}
{{- end }}
