{{- $node := include "library.name" . }}
{{- $bridges := .Values.bridgeConfig | default list }}
{{- $chassis := dict "datapath" (.Values.datapath | default "system") "bridges" $bridges "tunnelNetwork" (.Values.tunnelNetwork | default "")
      "gateway" (ternary .Values.gateway (not (empty $bridges)) (hasKey .Values "gateway"))
      "ids" (dict "system-id" (include "library.nodeUUID" .) "hostname" $node "ovn-encap-type" "geneve" "ovn-remote" "unix:/tmp/southbound.sock"
        "ovn-remote-probe-interval" (.Values.remoteInactivityProbeMs | int | toString)) }}
{{- $process := include "library.ovnProcess" (dict "root" . "process" dict "schemas" (list "southbound") "frontend" true) | fromYaml }}
{{- $main := dict "root" . "name" "ovn-controller" "image" "ovn" "cpu" "50m" "memory" "64Mi" "resources" .Values.resources "privileged" true }}
{{ include "library.nodePod" (dict "root" . "name" "ovn-controller" "component" "ovn_controller" "container" $main.name "wave" 20 "id" 10018 "grace" 30) }}
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: {{ concat (list "tini" "--") $process.prefix (list "/windlass/windlass-pod" "chassis" "--address=$(NODE_IP)" "$(CHASSIS)") | toJson }}
          env:
            - {name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: CHASSIS, value: {{ include "library.literal" (toJson $chassis) }}}
          startupProbe:
            exec: {command: [/windlass/windlass-pod, chassis-ready]}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 900
          readinessProbe:
            exec: {command: [/windlass/windlass-pod, chassis-ready]}
            periodSeconds: 20
            timeoutSeconds: 10
          volumeMounts:
            - {name: sockets, mountPath: /run/openvswitch}
            {{- $process.mounts | nindent 12 }}
            {{- include "library.mounts" dict | nindent 12 }}
      volumes:
        {{- include "library.hostVolume" (list "sockets" "/run/openvswitch") | nindent 8 }}
        {{- $process.volumes | nindent 8 }}
        {{- include "library.volumes" dict | nindent 8 }}
