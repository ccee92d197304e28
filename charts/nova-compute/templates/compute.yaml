{{- $node := include "library.name" . }}
{{- $main := dict "root" . "name" "nova-compute" "image" "nova-compute" "cpu" "50m" "memory" "256Mi" "resources" .Values.resources
      "privileged" true "user" 10016 }}
{{- $connected := dict "command" (list "/windlass/windlass-pod" "connected" "5671") | toJson }}
{{- /* The group is that of the switch's socket. */}}
{{ include "library.nodePod" (dict "root" . "name" "nova-compute" "component" "compute" "container" $main.name "wave" 20 "id" 10016
     "groups" (list 10018) "grace" 200) }}
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: [tini, --, nova-compute, --config-file=/etc/nova/nova.conf]
          env:
            - {name: HOME, value: /tmp}
            - {name: SSL_CERT_FILE, value: /etc/windlass/trust/ca-bundle.crt}
            - {name: REQUESTS_CA_BUNDLE, value: /etc/windlass/trust/ca-bundle.crt}
            - {name: RSYNC_RSH, value: /windlass/windlass-pod disk-sender}
            # No shell stands between the two sides.
            - {name: RSYNC_OLD_ARGS, value: "1"}
          startupProbe: {exec: {{ $connected }}, periodSeconds: 3, timeoutSeconds: 10, failureThreshold: 400}
          readinessProbe: {exec: {{ $connected }}, periodSeconds: 20, timeoutSeconds: 10}
          volumeMounts:
            # It mounts the shares of volumes here, and libvirt must see them.
            - {name: state, mountPath: /var/lib/nova, mountPropagation: Bidirectional}
            - {name: config, mountPath: /etc/nova/nova.conf, subPath: nova.conf}
            - {name: trust, mountPath: /etc/windlass/trust}
            - {name: migration, mountPath: /etc/windlass/migration}
            - {name: switch, mountPath: /run/openvswitch}
            {{- if include "compute.hostDevices" . }}
            - {name: iscsi, mountPath: /etc/iscsi}
            {{- end }}
            {{- include "compute.mounts" . | nindent 12 }}
        {{- include "library.container" (dict "root" . "name" "disk-receiver" "image" "nova-compute" "cpu" "5m" "memory" "32Mi" "resources" .Values.resources) | nindent 8 }}
          command: [tini, --, /windlass/windlass-pod, disk-receiver, {{ print "--address=" (first .Values.nodeAddresses) | quote }}]
          volumeMounts:
            - {name: state, mountPath: /var/lib/nova, mountPropagation: HostToContainer}
            - {name: migration, mountPath: /etc/windlass/migration}
            {{- include "library.mounts" dict | nindent 12 }}
      volumes:
        {{- include "library.secretVolume" (list "config" (print "nova-compute-config-" $node)) | nindent 8 }}
        - {name: trust, configMap: {name: nova-ca-certificates}}
        {{- include "library.hostVolume" (list "switch" "/run/openvswitch") | nindent 8 }}
        {{- if include "compute.hostDevices" . }}
        {{- include "library.hostVolume" (list "iscsi" "/etc/iscsi") | nindent 8 }}
        {{- end }}
        {{- include "compute.volumes" . | nindent 8 }}
