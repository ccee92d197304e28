{{/* "true" unless guests are emulated. Takes the root. */}}
{{- define "compute.hostDevices" -}}
{{ if or .Values.hostDevices (not (hasKey .Values "hostDevices")) }}true{{ end }}
{{- end }}

{{/* "true" if the block volumeBackends.ceph is enabled and complete. Takes the root. */}}
{{- define "compute.hasCeph" -}}
{{ with (.Values.volumeBackends).ceph }}{{ if and .enabled .keyringSecretName .user }}true{{ end }}{{ end }}
{{- end }}

{{/*
The Ceph keys that libvirt gets, as keyrings that are named after their UUIDs. Each user's key has the UUID that Cinder derives from
the user's name, and any UUID that the spec gives it. Takes the block volumeBackends.ceph.
*/}}
{{- define "compute.cephKeys" -}}
{{- $keys := dict }}
{{- range prepend (.furtherUsers | default list) . }}
  {{- $key := dict "user" .user "keySecret" .keyringSecretName }}
  {{- $derived := printf "%s.keyring" (include "library.cephUUID" .user) }}
  {{- if not (and .uuid (hasKey $keys $derived)) }}{{ $_ := set $keys $derived $key }}{{ end }}
  {{- with .uuid }}{{ $_ := set $keys (printf "%s.keyring" (lower .)) $key }}{{ end }}
{{- end }}
{{- toJson $keys }}
{{- end }}

{{- define "compute.migrationAddress" -}}
{{ .Values.migrationAddress | default (first .Values.nodeAddresses) }}
{{- end }}

{{/* The node's devices that the pods see. Nova returns a guest's console log only if it finds the guest's terminal in /dev/pts. */}}
{{- define "compute.devices" -}}
/dev{{ if not (include "compute.hostDevices" .) }}/pts{{ end }}
{{- end }}

{{/* What both libvirt and nova-compute mount. Takes the root. */}}
{{- define "compute.sharedMounts" -}}
- {name: sockets, mountPath: /run/libvirt}
- {name: devices, mountPath: {{ include "compute.devices" . }}}
{{- if include "compute.hostDevices" . }}
- {name: modules, mountPath: /lib/modules, readOnly: true}
{{- end }}
{{- end }}

{{- define "compute.sharedVolumes" -}}
{{- $node := include "library.name" . -}}
- {name: sockets, hostPath: {path: /run/libvirt, type: DirectoryOrCreate}}
- {name: state, hostPath: {path: /var/lib/nova, type: DirectoryOrCreate}}
- {name: migration, secret: {secretName: nova-migration-{{ $node }}, defaultMode: 0440}}
- {name: devices, hostPath: {path: {{ include "compute.devices" . }}}}
{{- if include "compute.hostDevices" . }}
- {name: modules, hostPath: {path: /lib/modules}}
{{- end }}
{{- if include "compute.hasCeph" . }}
- {name: ceph, secret: {secretName: nova-ceph-{{ $node }}, defaultMode: 0440}}
{{- end }}
{{- end }}

{{/*
What nova-compute does on the broker. The names of its reply and fanout queues have the node's name, as config.cue has them.
Without the limit on the topic exchange, the node could bind its own queue to the messages of other nodes. Takes the root.
*/}}
{{- define "compute.queuePermissions" -}}
{{- $config := .Values.novaComputeConfig | default dict }}
{{- $node := include "library.name" . | regexQuoteMeta }}
{{- $exchange := dig "DEFAULT" "control_exchange" "nova" $config | toString }}
{{- $topics := printf `compute(-alt)?(\.%s)?` $node }}
{{- $own := printf `%s|compute(-alt)?_fanout(_%s:.*)?|reply_%s:.*|%s` $topics $node $node (regexQuoteMeta $exchange) }}
{{- $written := print $own "|scheduler_fanout" }}
{{- /* Whoever sends notifications also declares and binds their queues. */}}
{{- if dig "oslo_messaging_notifications" "driver" "" $config }}
  {{- $given := list (dig "oslo_messaging_notifications" "topics" "notifications" $config)
        (dig "notifications" "versioned_notifications_topics" "versioned_notifications" $config) }}
  {{- range regexFindAll `[-\w.]+` (toJson $given) -1 }}
    {{- $queues := printf `|%s\.\w+` (regexQuoteMeta .) }}
    {{- $topics = print $topics $queues }}
    {{- $written = print $written $queues }}
  {{- end }}
{{- end -}}
configure: {{ printf "^(%s)$" $written | toJson }}
write: {{ printf `^(%s|amq\.default)$` $written | toJson }}
read: {{ printf "^(%s)$" $own | toJson }}
topics: [{exchange: {{ quote $exchange }}, write: ".*", read: {{ printf "^(%s)$" $topics | toJson }}}]
{{- end }}
