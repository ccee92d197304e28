{{- $node := include "library.name" . }}
{{- $ceph := include "compute.ceph" . | fromYaml }}
{{- $main := dict "root" . "name" "libvirtd" "image" "nova-compute" "cpu" "50m" "memory" "64Mi" "resources" .Values.resources "privileged" true }}
{{ include "library.nodePod" (dict "root" . "name" "libvirt" "component" "libvirt" "container" $main.name "wave" 10 "id" 10016 "grace" 60) }}
      hostPID: true
      hostIPC: true
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command:
            - /windlass/windlass-pod
            - libvirt
            - --node={{ $node }}
            - {{ print "--address=" (first .Values.nodeAddresses) | quote }}
            {{- with $ceph }}
            - --ceph-secret={{ .uuid }}
            {{- end }}
          startupProbe:
            exec: {command: [test, -e, /run/libvirt-ready]}
            periodSeconds: 2
            failureThreshold: 900
          readinessProbe:
            exec: {command: [virsh, version]}
            periodSeconds: 20
            timeoutSeconds: 20
          volumeMounts:
            - {name: state, mountPath: /var/lib/nova, mountPropagation: HostToContainer}
            - {name: cgroups, mountPath: /sys/fs/cgroup}
            - {name: libvirt, mountPath: /var/lib/libvirt}
            - {name: libvirt, mountPath: /etc/libvirt/qemu, subPath: definitions}
            - {name: libvirt, mountPath: /etc/libvirt/secrets, subPath: secrets}
            - {name: logs, mountPath: /var/log/libvirt}
            - {name: config, mountPath: /etc/libvirt/libvirtd.conf, subPath: libvirtd.conf}
            - {name: config, mountPath: /etc/libvirt/qemu.conf, subPath: qemu.conf}
            - {name: pki, mountPath: /etc/pki}
            {{- range list "migration" "stream" "vnc" }}
            - {name: {{ . }}, mountPath: /etc/windlass/{{ . }}}
            {{- end }}
            {{- if $ceph }}
            - {name: ceph-key, mountPath: /etc/windlass/ceph}
            {{- end }}
            {{- include "compute.mounts" . | nindent 12 }}
      volumes:
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup}}
        {{- include "library.hostVolume" (list "libvirt" "/var/lib/libvirt") | nindent 8 }}
        {{- include "library.hostVolume" (list "logs" "/var/log/libvirt") | nindent 8 }}
        {{- include "library.secretVolume" (list "config" (print "libvirt-config-" $node)) | nindent 8 }}
        {{- include "library.secretVolume" (list "stream" (print "nova-stream-" $node)) | nindent 8 }}
        {{- include "library.secretVolume" (list "vnc" (print "nova-vnc-" $node)) | nindent 8 }}
        {{- include "library.secretVolume" (list "pki" (print "nova-migration-" $node)) | nindent 8 }}
            items:
              - {key: ca.crt, path: CA/cacert.pem}
              {{- range list "server" "client" }}
              - {key: tls.crt, path: libvirt/{{ . }}cert.pem}
              - {key: tls.key, path: libvirt/private/{{ . }}key.pem}
              {{- end }}
        {{- with $ceph }}
        {{- include "library.secretVolume" (list "ceph-key" .keyringSecretName) | nindent 8 }}
            items: [{key: {{ quote .user }}, path: key}]
        {{- end }}
        {{- include "compute.volumes" . | nindent 8 }}
