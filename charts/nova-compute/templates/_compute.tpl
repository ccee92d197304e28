{{/* "true" unless guests are emulated. */}}
{{- define "compute.hostDevices" -}}
{{ if or .Values.hostDevices (not (hasKey .Values "hostDevices")) }}true{{ end }}
{{- end }}

{{/* Nova gives a guest's console log only if it finds the guest's terminal, so the pods always share those. */}}
{{- define "compute.devices" -}}
/dev{{ if not (include "compute.hostDevices" .) }}/pts{{ end }}
{{- end }}

{{/* The block volumeBackends.ceph, if that is enabled. */}}
{{- define "compute.ceph" -}}
{{ with (.Values.volumeBackends).ceph }}{{ if and .enabled .keyringSecretName .user .uuid }}{{ toYaml . }}{{ end }}{{ end }}
{{- end }}

{{/* What libvirt and nova-compute both see. Takes the root. */}}
{{- define "compute.mounts" -}}
- {name: sockets, mountPath: /run/libvirt}
- {name: devices, mountPath: {{ include "compute.devices" . }}}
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
- {name: devices, hostPath: {path: {{ include "compute.devices" . }}}}
{{- if include "compute.ceph" . }}
{{ include "library.secretVolume" (list "ceph" (print "nova-ceph-" $node)) }}
{{- end }}
{{ include "library.volumes" .Values }}
{{- end }}
