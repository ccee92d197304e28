{{- $container := dict "root" . "image" "ovn" "cpu" "50m" "memory" "64Mi" "resources" .Values.resources "privileged" true }}
{{- $main := merge (dict "name" "ovs-vswitchd") $container }}
{{- /* It has no settings but its image and its resources, as its restart cuts the guests' traffic. */}}
{{ include "library.nodePod" (dict "root" . "name" "ovs" "component" "ovs_vswitchd" "container" $main.name "wave" 10 "id" 10018 "grace" 30) }}
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: [tini, --, /windlass/windlass-pod, tunnel, --, ovs-vswitchd, unix:/run/openvswitch/db.sock, -vsyslog:off, --pidfile, --overwrite-pidfile]
          readinessProbe:
            exec: {command: [ovs-appctl, --timeout=5, version]}
            periodSeconds: 10
            timeoutSeconds: 10
          volumeMounts:
            - {name: sockets, mountPath: /run/openvswitch}
            {{- include "library.mounts" dict | nindent 12 }}
        {{- include "library.container" (merge (dict "name" "ovsdb-server" "cpu" "10m" "memory" "32Mi") $container) | nindent 8 }}
          command: [tini, --, /windlass/windlass-pod, switch-database]
          volumeMounts:
            - {name: sockets, mountPath: /run/openvswitch}
            - {name: database, mountPath: /var/lib/openvswitch}
            {{- include "library.mounts" dict | nindent 12 }}
      volumes:
        {{- include "library.hostVolume" (list "sockets" "/run/openvswitch") | nindent 8 }}
        {{- include "library.hostVolume" (list "database" "/var/lib/openvswitch") | nindent 8 }}
        {{- include "library.volumes" dict | nindent 8 }}
