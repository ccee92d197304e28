{{- $node := include "library.name" . }}
{{- $ceph := include "compute.ceph" . | fromYaml }}
{{- /* Whoever has a certificate for migration commands every libvirt. QEMU and the console's proxy must not, so each use has its CA. */}}
{{- range list "migration" "stream" "vnc" }}
{{ include "library.certificate" (dict "root" $ "name" (printf "nova-%s-%s" . $node) "component" (print . "_certificate")
     "ownCA" (printf "nova-%s-ca" .) "keptCA" true "host" $node "addresses" $.Values.nodeAddresses "usages" (list "key encipherment")) }}
---
{{- end }}
{{- with $ceph }}
{{ include "library.cephConfig" (dict "root" $ "name" (print "nova-ceph-" $node)
     "client" (dict "keyringReference" .keyringSecretName "keyringUsername" .user "cephConfig" .cephConfig)) }}
---
{{- end }}
{{ include "library.secret" (dict "root" . "name" (print "nova-compute-config-" $node) "component" "config"
     "asks" (dict "config" true "layered" "nova.conf")) }}
stringData:
  nova.conf: |
    format: oslo
    chart: nova-compute
    file: nova.conf
    schema: nova/{{ include "library.release" . }}
    input:
      release: {{ include "library.release" . | quote }}
      region: {{ quote .Values.region.name }}
      node: {{ quote $node }}
      address: {{ first .Values.nodeAddresses | quote }}
      consoleURL: {{ include "library.ingressURL" .Values.console | trimSuffix ":443" | quote }}
      emulated: {{ include "compute.hostDevices" . | empty }}
      {{- with $ceph }}
      ceph: {{ pick . "user" "uuid" | toJson }}
      {{- end }}
      identity:
        {{- include "library.identityInput" . | nindent 8 }}
      login:
        user: {{ quote .Values.login.user }}
        password: {secretKeyRef: {name: {{ quote .Values.login.secretName }}, key: password}}
      {{- with .Values.queue }}
      messageQueue:
        {{- merge (dict "user" .user "password" (dict "secretKeyRef" (dict "name" .secretName "key" "password")))
              (include "library.queueInput" (merge (dict "root" $) .) | fromYaml) | toYaml | nindent 8 }}
      {{- end }}
    user:
      path: spec.novaComputeConfig
      options:
        {{- .Values.novaComputeConfig | default dict | toYaml | nindent 8 }}
    secrets:
      path: spec.novaComputeSecrets
      items:
        {{- .Values.novaComputeSecrets | default list | toYaml | nindent 8 }}
---
{{ include "library.secret" (dict "root" . "name" (print "libvirt-config-" $node) "component" "libvirt_config" "asks" (dict "config" true)) }}
stringData:
  libvirtd.conf: |
    listen_tls = 1
    listen_tcp = 0
    listen_addr = {{ first .Values.nodeAddresses | quote }}
    auth_tls = "none"
    unix_sock_group = "nova"
    unix_sock_rw_perms = "0770"
    unix_sock_ro_perms = "0770"
    auth_unix_rw = "none"
    auth_unix_ro = "none"
    # Boards of one batch may share theirs, and libvirt then takes a migration for one to the same host.
    host_uuid = {{ include "library.nodeUUID" . | quote }}
    log_outputs = "3:stderr"
  qemu.conf: |
    # Nothing that a guest needs may end with the pod: no log daemon, and no mount namespace that libvirt would enter.
    stdio_handler = "file"
    namespaces = []
    remember_owner = 0
    security_driver = "none"
    migrate_tls_x509_cert_dir = "/run/libvirt/pki/stream"
    migrate_tls_x509_verify = 1
    migrate_tls_force = 1
    vnc_tls = 1
    vnc_tls_x509_cert_dir = "/run/libvirt/pki/vnc"
    vnc_tls_x509_verify = 1
