{{/*
A Secret to mount at /etc/ceph. Takes root and name, and optionally client (a #CephClient block, for ceph.conf and its
keyring) and keyrings (more such blocks, by file name).
*/}}
{{- define "library.cephConfig" -}}
{{- $files := dict }}
{{- $keyrings := merge (dict) (.keyrings | default dict) }}
{{- with .client }}
{{- $_ := set $keyrings "keyring" . }}
{{- $_ = set $files "ceph.conf" (dict "file" "ceph.conf" "input" (dict "user" .keyringUsername "config" (.cephConfig | default dict))) }}
{{- end }}
{{- range $name, $client := $keyrings }}
{{- $_ := set $files $name (dict "file" "keyring" "input" (dict "user" .keyringUsername
      "key" (dict "secretKeyRef" (dict "name" .keyringReference "key" .keyringUsername)))) }}
{{- end -}}
{{ include "library.secret" (dict "root" .root "name" .name "component" "ceph_config"
     "asks" (dict "config" true "layered" (keys $files | sortAlpha | join ","))) }}
stringData:
  {{- range $name, $file := $files }}
  {{ quote $name }}: {{ merge (dict "format" "text" "chart" "library") $file | toYaml | toJson }}
  {{- end }}
  reach.py: |
    """reach.py USER COMMAND...: runs the command if Ceph admits the user."""

    import os
    import sys

    import rados

    cluster = rados.Rados(rados_id=sys.argv[1], conffile="/etc/ceph/ceph.conf", conf={"client_mount_timeout": "30"})
    try:
        cluster.connect()
    except rados.Error as error:
        sys.exit(f"cannot reach Ceph as client.{sys.argv[1]}: {error}")
    cluster.shutdown()
    os.execvp(sys.argv[2], sys.argv[2:])
{{- end }}

{{/*
A process (see library.job) with that Secret. Takes process, name and client.

OpenStack's services start without a store that they cannot reach, and never try it again. This process ends instead, so
a rollout goes no further and the status has the cause.
*/}}
{{- define "library.cephProcess" -}}
{{- $with := dict
      "mounts" (print .process.mounts "\n- {name: ceph, mountPath: /etc/ceph}")
      "volumes" (print .process.volumes "\n" (include "library.secretVolume" (list "ceph" .name))) }}
{{- with .client }}
{{- $_ := set $with "prefix" (concat $.process.prefix (list "python3" "/etc/ceph/reach.py" .keyringUsername)) }}
{{- end }}
{{- merge $with .process | toYaml }}
{{- end }}
