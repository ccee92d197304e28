{{- $node := include "library.name" . }}
{{- $ceph := include "compute.hasCeph" . }}
{{- $devices := include "compute.hostDevices" . }}
{{- $virtType := dig "libvirt" "virt_type" (ternary "kvm" "qemu" (not (empty $devices))) (.Values.novaComputeConfig | default dict) }}
{{- $iscsi := (.Values.volumeBackends).iscsi | default dict }}
workloads:
  libvirt-{{ $node }}:
    kind: DaemonSet
    component: libvirt
    wave: 10
    settings: spec
    user: 10016
    spec: {revisionHistoryLimit: 2}
    podSpec: {hostPID: true, hostIPC: true, terminationGracePeriodSeconds: 60}
    containers:
      - name: libvirtd
        image: nova-compute
        requests: {cpu: 50m, memory: 64Mi}
        privileged: true
        windlassPod: true
        command:
          - /windlass/windlass-pod
          - libvirt
          - --node={{ $node }}
          - --kvm={{ eq (toString $virtType) "kvm" }}
          # A node without devices of its own may be a container, whose kernel belongs to another machine.
          - --apparmor={{ not (empty $devices) }}
          {{- include "library.healthFlags" 16523 | nindent 10 }}
        env: [{{ include "library.nodeIP" . }}]
        {{- include "library.nodeHealth" 16523 | nindent 8 }}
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
          - {name: migration, mountPath: /etc/windlass/migration}
          - {name: stream, mountPath: /etc/windlass/stream}
          - {name: vnc, mountPath: /etc/windlass/vnc}
          # A guest keeps the mounts with which it started, and may get its first Ceph volume later.
          - {name: ceph-config, mountPath: /etc/ceph}
          {{- if $ceph }}
          - {name: ceph, mountPath: /etc/windlass/ceph}
          {{- end }}
          {{- include "compute.sharedMounts" . | nindent 10 }}
    volumes:
      - {name: cgroups, hostPath: {path: /sys/fs/cgroup}}
      - {name: libvirt, hostPath: {path: /var/lib/libvirt, type: DirectoryOrCreate}}
      - {name: logs, hostPath: {path: /var/log/libvirt, type: DirectoryOrCreate}}
      - {name: config, secret: {secretName: libvirt-config-{{ $node }}, defaultMode: 0440}}
      - {name: stream, secret: {secretName: nova-stream-{{ $node }}, defaultMode: 0440}}
      - {name: vnc, secret: {secretName: nova-vnc-{{ $node }}, defaultMode: 0440}}
      - name: pki
        secret:
          secretName: nova-migration-{{ $node }}
          defaultMode: 0440
          items:
            - {key: ca.crt, path: CA/cacert.pem}
            - {key: tls.crt, path: libvirt/servercert.pem}
            - {key: tls.key, path: libvirt/private/serverkey.pem}
            - {key: tls.crt, path: libvirt/clientcert.pem}
            - {key: tls.key, path: libvirt/private/clientkey.pem}
      - {name: ceph-config, hostPath: {path: /run/libvirt/ceph, type: DirectoryOrCreate}}
      {{- include "compute.sharedVolumes" . | nindent 6 }}

  nova-compute-{{ $node }}:
    kind: DaemonSet
    component: compute
    wave: 20
    settings: spec
    user: 10016
    # The group of Open vSwitch's socket.
    groups: [10018]
    spec: {revisionHistoryLimit: 2}
    podSpec: {terminationGracePeriodSeconds: 200{{ if $devices }}, hostPID: true{{ end }}}
    containers:
      - name: nova-compute
        image: nova-compute
        requests: {cpu: 50m, memory: 256Mi}
        privileged: true
        user: 10016
        windlassPod: true
        command:
          - tini
          - -s
          - --
          - /windlass/windlass-pod
          - watch
          {{- include "library.healthFlags" 16524 | nindent 10 }}
          # After a reboot, nova-compute starts the guests at once, which takes the switch and libvirt's Ceph keys.
          - --after-file=/run/openvswitch/db.sock
          - --after-port=16523
          - --fenced-file=/etc/windlass/fence/fenced
          - --connected=5671
          {{- if $iscsi.enabled }}
          - --daemon=iscsid
          {{- end }}
          {{- if $iscsi.multipath }}
          - --daemon=multipathd
          {{- end }}
          - --
          - nova-compute
          - --config-file=/etc/nova/nova.conf
        env:
          - {{ include "library.nodeIP" . }}
          # Neutron creates this ConfigMap once its API has the policy that the node's user needs, and the pod waits until then.
          - {name: AFTER_NEUTRON, valueFrom: {configMapKeyRef: {name: neutron-relay, key: address}}}
          - {name: HOME, value: /tmp}
          - {name: SSL_CERT_FILE, value: /etc/windlass/trust/ca-bundle.crt}
          - {name: REQUESTS_CA_BUNDLE, value: /etc/windlass/trust/ca-bundle.crt}
          - {name: RSYNC_RSH, value: /windlass/windlass-pod disk-sender}
          # rsync must not escape its arguments, because no shell reads them on the other node.
          - {name: RSYNC_OLD_ARGS, value: "1"}
        {{- include "library.nodeHealth" 16524 | nindent 8 }}
        volumeMounts:
          # nova-compute mounts the NFS shares of volumes here, and libvirt must see those mounts.
          - {name: state, mountPath: /var/lib/nova, mountPropagation: Bidirectional}
          - {name: config, mountPath: /etc/nova/nova.conf, subPath: nova.conf}
          - {name: trust, mountPath: /etc/windlass/trust}
          - {name: migration, mountPath: /etc/windlass/migration}
          - {name: fence, mountPath: /etc/windlass/fence}
          - {name: switch, mountPath: /run/openvswitch}
          {{- if $ceph }}
          - {name: ceph, mountPath: /etc/ceph}
          {{- end }}
          {{- if $devices }}
          {{- include "library.iscsiMounts" . | nindent 10 }}
          {{- end }}
          {{- include "compute.sharedMounts" . | nindent 10 }}
      - name: disk-receiver
        image: nova-compute
        requests: {cpu: 5m, memory: 32Mi}
        windlassPod: true
        command: [tini, -s, --, /windlass/windlass-pod, disk-receiver, {{ print "--address=" (include "compute.migrationAddress" .) | quote }}]
        volumeMounts:
          - {name: state, mountPath: /var/lib/nova, mountPropagation: HostToContainer}
          - {name: migration, mountPath: /etc/windlass/migration}
    volumes:
      - {name: config, secret: {secretName: nova-compute-config-{{ $node }}, defaultMode: 0440}}
      - {name: trust, configMap: {name: nova-ca-certificates}}
      # The operator creates this ConfigMap before it powers the node off, and deletes it after the evacuation.
      - {name: fence, configMap: {name: nova-fence-{{ $node }}, optional: true}}
      - {name: switch, hostPath: {path: /run/openvswitch, type: DirectoryOrCreate}}
      {{- if $devices }}
      {{- include "library.iscsiVolumes" (print "nova-on-node-" $node) | nindent 6 }}
      {{- end }}
      {{- include "compute.sharedVolumes" . | nindent 6 }}
