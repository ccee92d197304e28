{{- $backends := keys .Values.backends | sortAlpha | toJson }}
configs:
  cinder-config:
    service: cinder
    files:
      - {name: cinder.conf, format: oslo, options: spec.cinderConfig, secrets: spec.cinderSecrets, input: {backends: {{ $backends }}}}
      - name: policy.yaml
        format: policy
        options: spec.policy
        # nova-compute logs in itself for work that has no user's token, such as a deletion that a restart has interrupted. Cinder
        # finds another project's volume only in an administrator's context, so the rules that rely on that context exclude the role.
        {{- $old := not (include "library.enforcesNewDefaults" (list .Values.cinderConfig (ge (include "library.release" .) "2026.2"))) }}
        {{- $orOwner := ternary " or rule:admin_or_owner" "" $old }}
        role:
          name: {{ include "library.hypervisorRole" . }}
          allow:
            context_is_admin: role:admin
            volume:get: rule:xena_system_admin_or_project_reader{{ $orOwner }}
            volume_extension:volume_encryption_metadata: rule:xena_system_admin_or_project_reader{{ $orOwner }}
            volume:attachment_delete: rule:xena_system_admin_or_project_member{{ $orOwner }}
          deny:
            admin_api: is_admin:True or (role:admin and is_admin_project:True)
            admin_or_owner: is_admin:True or (role:admin and is_admin_project:True) or project_id:%(project_id)s
            {{- /* With the old defaults, only the lookup in the caller's project protects these. */}}
            {{- range list "volume:create" "volume:create_from_image" "volume:attachment_create" "volume:accept_transfer" "backup:create"
                  "group:create" "group:create_group_snapshot" "snapshot_extension:snapshot_actions:update_snapshot_status" }}
            {{ . }}: {{ ternary "@" "rule:xena_system_admin_or_project_member" $old | quote }}
            {{- end }}
  {{- range $name, $backend := .Values.backends }}
  cinder-volume-{{ $name }}-config:
    service: cinder
    files:
      - name: cinder.conf
        format: oslo
        options: spec.cinderConfig
        secrets: spec.cinderSecrets
        further:
          - driver: spec.backends.{{ $name }}.{{ if .rbd }}rbd{{ else }}generic{{ end }}
            section: {{ quote $name }}
        input:
          backends: {{ $backends }}
          daemon: {{ include "cinder.daemonInput" (.volume | default dict) }}
          volume:
            name: {{ quote $name }}
            cluster: {{ (.volume).cluster | default false }}
            driver: {{ (.rbd | default .generic).driver | default "cinder.volume.drivers.rbd.RBDDriver" | quote }}
            {{- with .rbd }}
            cephUser: {{ quote .keyringUsername }}
            cephUUID: {{ include "library.cephUUID" .keyringUsername | quote }}
            {{- end }}
      - {name: policy.yaml, format: policy, options: spec.policy}
  {{- end }}
  {{- range $name, $backup := .Values.backup }}
  cinder-backup-{{ $name }}-config:
    service: cinder
    files:
      - name: cinder.conf
        format: oslo
        options: spec.cinderConfig
        secrets: spec.cinderSecrets
        further:
          - {options: spec.backup.{{ $name }}.cinderConfig, secrets: spec.backup.{{ $name }}.cinderSecrets}
        input:
          backends: {{ $backends }}
          daemon: {{ include "cinder.daemonInput" . }}
          {{- with .ceph }}
          backupCephUser: {{ quote .keyringUsername }}
          {{- end }}
      - {name: policy.yaml, format: policy, options: spec.policy}
  {{- end }}
  cinder-sudo:
    component: scripts
    files:
      - {name: sudo, from: files/sudo}
  cinder-on-node:
    {{- include "library.onNodeConfig" . | nindent 4 }}
  cinder-scripts:
    component: scripts
    files:
      - {name: remove_stale_services.py, from: files/remove_stale_services.py}

cephConfigs:
  {{- range $name, $backend := .Values.backends }}
  {{- with .rbd }}
  cinder-volume-{{ $name }}-ceph:
    client: {user: {{ quote .keyringUsername }}, keySecret: {{ quote .keyringReference }}, options: spec.backends.{{ $name }}.rbd.cephConfig}
    keyrings:
      {{- include "cinder.keyrings" (list $backend) | indent 6 }}
  {{- end }}
  {{- end }}
  # A backup service reads a volume with the key of the volume's back end.
  {{- $keyrings := include "cinder.keyrings" .Values.backends }}
  {{- range $name, $backup := .Values.backup }}
  {{- if or .ceph $keyrings }}
  cinder-backup-{{ $name }}-ceph:
    {{- with .ceph }}
    client: {user: {{ quote .keyringUsername }}, keySecret: {{ quote .keyringReference }}, options: spec.backup.{{ $name }}.ceph.cephConfig}
    {{- end }}
    keyrings:
      {{- $keyrings | indent 6 }}
  {{- end }}
  {{- end }}
