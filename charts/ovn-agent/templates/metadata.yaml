{{- with .Values.novaRef }}
{{- $node := include "library.name" $ }}
{{- $config := print "metadata-agent-config-" $node }}
{{ include "library.secret" (dict "root" $ "name" $config "component" "config" "asks" (dict "config" true "layered" "metadata-agent.conf")) }}
stringData:
  metadata-agent.conf: |
    format: oslo
    chart: ovn-agent
    file: metadata-agent.conf
    schema: neutron/{{ include "library.release" $ }}
    input:
      node: {{ quote $node }}
      novaHost: nova-metadata.{{ $.Release.Namespace }}.svc
      sharedSecret:
        secretKeyRef: {name: {{ print .name "-metadata-secret" | quote }}, key: password}
    user:
      path: spec.neutronMetadataAgentConfig
      options:
        {{- $.Values.neutronMetadataAgentConfig | default dict | toYaml | nindent 8 }}
---
{{- $process := include "library.ovnProcess" (dict "root" $ "process" dict "schemas" (list "southbound") "frontend" true) | fromYaml }}
{{- $main := dict "root" $ "name" "neutron-ovn-metadata-agent" "image" "neutron" "cpu" "20m" "memory" "256Mi" "resources" $.Values.resources "privileged" true }}
{{ include "library.nodePod" (dict "root" $ "name" "metadata-agent" "component" "metadata_agent" "container" $main.name "wave" 30 "id" 10019 "grace" 15) }}
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: {{ concat (list "tini" "--") $process.prefix (list $main.name "--config-file=/etc/windlass/config/metadata-agent.conf") | toJson }}
          startupProbe:
            exec: {command: [test, -S, /var/lib/neutron/metadata_proxy]}
            periodSeconds: 2
            failureThreshold: 900
          volumeMounts:
            - {name: config, mountPath: /etc/windlass/config}
            - {name: nova, mountPath: /etc/windlass/nova}
            - {name: sockets, mountPath: /run/openvswitch}
            # The networks' namespaces outlast the pod, and so do their ports.
            - {name: namespaces, mountPath: /run/netns, mountPropagation: Bidirectional}
            {{- $process.mounts | nindent 12 }}
            {{- include "library.mounts" dict | nindent 12 }}
      volumes:
        {{- include "library.secretVolume" (list "config" $config) | nindent 8 }}
        - {name: nova, configMap: {name: nova-metadata-ca}}
        {{- include "library.hostVolume" (list "sockets" "/run/openvswitch") | nindent 8 }}
        {{- include "library.hostVolume" (list "namespaces" "/run/netns") | nindent 8 }}
        {{- $process.volumes | nindent 8 }}
        {{- include "library.volumes" dict | nindent 8 }}
{{- end }}
