{{- $node := include "library.name" . }}
{{- $kernel := ne (.Values.datapath | default "") "netdev" }}
workloads:
  # This pod has few settings, because no new connection can start while it restarts.
  ovs-{{ $node }}:
    kind: DaemonSet
    component: ovs_vswitchd
    wave: 10
    settings: spec
    user: 10018
    spec: {revisionHistoryLimit: 2}
    podSpec: {terminationGracePeriodSeconds: 30}
    containers:
      - name: ovs-vswitchd
        image: openvswitch
        requests: {cpu: 50m, memory: 64Mi}
        privileged: true
        windlassPod: true
        command:
          - tini
          - --
          - /windlass/windlass-pod
          - switch
          {{- include "library.healthFlags" 16520 | nindent 10 }}
          - --kernel={{ $kernel }}
        env: [{{ include "library.nodeIP" . }}]
        {{- include "library.nodeHealth" 16520 | nindent 8 }}
        volumeMounts:
          - {name: sockets, mountPath: /run/openvswitch}
          {{- if $kernel }}
          - {name: modules, mountPath: /lib/modules, readOnly: true}
          {{- end }}
      - name: ovsdb-server
        image: openvswitch
        requests: {cpu: 10m, memory: 32Mi}
        privileged: true
        windlassPod: true
        command: [tini, --, /windlass/windlass-pod, switch-database]
        volumeMounts:
          - {name: sockets, mountPath: /run/openvswitch}
          - {name: database, mountPath: /var/lib/openvswitch}
    volumes:
      - {name: sockets, hostPath: {path: /run/openvswitch, type: DirectoryOrCreate}}
      - {name: database, hostPath: {path: /var/lib/openvswitch, type: DirectoryOrCreate}}
      {{- if $kernel }}
      - {name: modules, hostPath: {path: /lib/modules}}
      {{- end }}

  ovn-controller-{{ $node }}:
    kind: DaemonSet
    component: ovn_controller
    wave: 20
    settings: spec
    user: 10018
    spec: {revisionHistoryLimit: 2}
    podSpec: {terminationGracePeriodSeconds: 30}
    containers:
      - name: ovn-controller
        image: ovn
        requests: {cpu: 50m, memory: 64Mi}
        privileged: true
        windlassPod: true
        command:
          - tini
          - --
          {{- include "ovnAgent.tunnel" . | nindent 10 }}
          - /windlass/windlass-pod
          - chassis
          {{- include "library.healthFlags" 16521 | nindent 10 }}
          - $(CHASSIS)
        env:
          - {{ include "library.nodeIP" . }}
          - {{ include "ovnAgent.relay" . }}
          - {name: CHASSIS, value: {{ include "library.literal" (include "ovnAgent.chassis" . | fromYaml | toJson) }}}
        {{- include "library.nodeHealth" 16521 | nindent 8 }}
        volumeMounts:
          - {name: drain, mountPath: /etc/windlass/drain}
          - {name: sockets, mountPath: /run/openvswitch}
          - {name: southbound, mountPath: /etc/windlass/southbound}
    volumes:
      # The operator creates this ConfigMap while it drains the node.
      - {name: drain, configMap: {name: gateway-drain-{{ $node }}, optional: true}}
      - {name: sockets, hostPath: {path: /run/openvswitch, type: DirectoryOrCreate}}
      - {name: southbound, secret: {secretName: ovn-chassis-{{ $node }}, defaultMode: 0440}}
  {{- if .Values.novaRef }}

  metadata-agent-{{ $node }}:
    kind: DaemonSet
    component: metadata_agent
    wave: 30
    settings: spec
    user: 10019
    spec: {revisionHistoryLimit: 2}
    podSpec: {terminationGracePeriodSeconds: 15}
    containers:
      - name: neutron-ovn-metadata-agent
        image: neutron
        requests: {cpu: 20m, memory: 256Mi}
        privileged: true
        windlassPod: true
        command:
          - tini
          - --
          {{- include "ovnAgent.tunnel" . | nindent 10 }}
          - /windlass/windlass-pod
          - watch
          {{- include "library.healthFlags" 16522 | nindent 10 }}
          - --socket=/var/lib/neutron/metadata_proxy
          - --
          - neutron-ovn-metadata-agent
          - --config-file=/etc/windlass/config/metadata-agent.conf
        env: [{{ include "library.nodeIP" . }}, {{ include "ovnAgent.relay" . }}]
        {{- include "library.nodeHealth" 16522 | nindent 8 }}
        volumeMounts:
          - {name: config, mountPath: /etc/windlass/config}
          - {name: nova, mountPath: /etc/windlass/nova}
          - {name: sockets, mountPath: /run/openvswitch}
          # The network namespaces outlast the pod, and so do their ports.
          - {name: namespaces, mountPath: /run/netns, mountPropagation: Bidirectional}
          - {name: southbound, mountPath: /etc/windlass/southbound}
    volumes:
      - {name: config, secret: {secretName: metadata-agent-config-{{ $node }}, defaultMode: 0440}}
      - {name: nova, configMap: {name: nova-metadata-ca}}
      - {name: sockets, hostPath: {path: /run/openvswitch, type: DirectoryOrCreate}}
      - {name: namespaces, hostPath: {path: /run/netns, type: DirectoryOrCreate}}
      - {name: southbound, secret: {secretName: ovn-chassis-{{ $node }}, defaultMode: 0440}}
  {{- end }}
