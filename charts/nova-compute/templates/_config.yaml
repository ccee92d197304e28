{{- $node := include "library.name" . }}
{{- $login := include "library.nodeLogin" (list . "nova-node") }}
{{- $ceph := and (include "compute.hasCeph" .) .Values.volumeBackends.ceph }}
# Whoever has a certificate for migration can command every libvirt. QEMU and the console proxy must not, so each use has its own CA.
certificates:
  {{- range list "migration" "stream" "vnc" }}
  nova-{{ . }}-{{ $node }}:
    component: {{ . }}_certificate
    host: {{ quote $node }}
    addresses: {{ append $.Values.nodeAddresses (include "compute.migrationAddress" $) | uniq | toJson }}
    usages: [key encipherment]
    ownCA: nova-{{ . }}-ca
    keptCA: true
  {{- end }}

{{- with $ceph }}
cephConfigs:
  nova-ceph-{{ $node }}:
    client: {user: {{ quote .user }}, keySecret: {{ quote .keyringSecretName }}, options: spec.volumeBackends.ceph.cephConfig}
    keyrings: {{ include "compute.cephKeys" . }}
{{- end }}

configs:
  {{- if include "compute.hostDevices" . }}
  nova-on-node-{{ $node }}:
    {{- include "library.onNodeConfig" . | nindent 4 }}
  {{- end }}
  nova-compute-config-{{ $node }}:
    files:
      - name: nova.conf
        format: oslo
        schema: nova
        options: spec.novaComputeConfig
        secrets: spec.novaComputeSecrets
        input:
          release: {{ include "library.release" . | quote }}
          region: {{ quote .Values.region.name }}
          node: {{ quote $node }}
          address: {{ first .Values.nodeAddresses | quote }}
          migrationAddress: {{ include "compute.migrationAddress" . | quote }}
          multipath: {{ ((.Values.volumeBackends).iscsi).multipath | default false }}
          consoleURL: {{ include "library.ingressURL" .Values.console | trimSuffix ":443" | quote }}
          emulated: {{ include "compute.hostDevices" . | empty }}
          {{- with $ceph }}
          ceph: {user: {{ quote .user }}, uuid: {{ .uuid | default (include "library.cephUUID" .user) | quote }}}
          {{- end }}
          identity:
            {{- include "library.identityInput" . | nindent 12 }}
          login:
            user: {{ $login }}.{{ .Release.Namespace }}.{{ include "library.clusterDomain" . }}
            password: {secretKeyRef: {name: {{ $login }}-keystone-login, key: password}}
          {{- with .Values.queue }}
          messageQueue:
            {{- include "library.queueAddress" (list $ .server) | nindent 12 }}
            virtualHost: {{ quote .virtualHost }}
            user: {{ $login }}
            password: {secretKeyRef: {name: {{ $login }}-mq-login, key: password}}
          {{- end }}
          {{- with .Dependencies.notifications }}
          notifications: {{ toJson .login }}
          {{- end }}
  libvirt-config-{{ $node }}:
    component: libvirt_config
    files:
      - name: libvirtd.conf
        text: |
          listen_tls = 1
          listen_tcp = 0
          listen_addr = {{ include "compute.migrationAddress" . | quote }}
          auth_tls = "none"
          unix_sock_group = "nova"
          unix_sock_rw_perms = "0770"
          {{- /* Ceilometer's agent reads this socket. It must not be in the group, which can also write to the other. */}}
          unix_sock_ro_perms = "0777"
          auth_unix_rw = "none"
          auth_unix_ro = "none"
          # Boards of one batch may share theirs, and libvirt then takes a migration for one to the same host.
          host_uuid = {{ include "library.nodeUUID" . | quote }}
          log_outputs = "3:stderr"
      - name: qemu.conf
        text: |
          # Nothing that a guest needs may end with the pod: no log daemon, and no mount namespace that libvirt would enter.
          stdio_handler = "file"
          namespaces = []
          remember_owner = 0
          {{- /* Without this option, libvirtd uses AppArmor where windlass-pod has prepared it. */}}
          {{- if not (include "compute.hostDevices" .) }}
          security_driver = "none"
          {{- end }}
          migrate_tls_x509_cert_dir = "/run/libvirt/pki/stream"
          migrate_tls_x509_verify = 1
          migrate_tls_force = 1
          vnc_tls = 1
          vnc_tls_x509_cert_dir = "/run/libvirt/pki/vnc"
          vnc_tls_x509_verify = 1
