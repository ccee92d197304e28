{{/* "true" unless guests are emulated. */}}
{{- define "compute.hostDevices" -}}
{{ if or .Values.hostDevices (not (hasKey .Values "hostDevices")) }}true{{ end }}
{{- end }}

{{/* The block volumeBackends.ceph, if that is enabled. */}}
{{- define "compute.ceph" -}}
{{ with (.Values.volumeBackends).ceph }}{{ if and .enabled .keyringSecretName .user .uuid }}{{ toYaml . }}{{ end }}{{ end }}
{{- end }}

{{/* What libvirt and nova-compute both see. Takes the root. */}}
{{- define "compute.mounts" -}}
- {name: sockets, mountPath: /run/libvirt}
{{- if include "compute.hostDevices" . }}
- {name: devices, mountPath: /dev}
{{- end }}
{{- if include "compute.ceph" . }}
- {name: ceph, mountPath: /etc/ceph}
{{- end }}
{{ include "library.mounts" .Values }}
{{- end }}

{{- define "compute.volumes" -}}
{{- $node := include "library.name" . -}}
{{ include "library.hostVolume" (list "sockets" "/run/libvirt") }}
{{ include "library.hostVolume" (list "state" "/var/lib/nova") }}
{{ include "library.secretVolume" (list "migration" (print "nova-migration-" $node)) }}
{{- if include "compute.hostDevices" . }}
- {name: devices, hostPath: {path: /dev}}
{{- end }}
{{- if include "compute.ceph" . }}
{{ include "library.secretVolume" (list "ceph" (print "nova-ceph-" $node)) }}
{{- end }}
{{ include "library.volumes" .Values }}
{{- end }}
