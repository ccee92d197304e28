{{/* How Keystone's programs run, in the API's pods and in Jobs. */}}
{{- define "keystone.process" -}}
{{- $name := include "library.name" . -}}
image: keystone
override: {{ .Values.api.image | default "" | quote }}
id: 10001
jobKeys: operator.yaook.cloud/keystone,operator.yaook.cloud/any
prefix:
  {{- include "library.memcachedTunnel" . | nindent 2 }}
env: |-
  - {name: HOME, value: /tmp}
  - {name: USER, value: keystone}
  - {name: SSL_CERT_FILE, value: /etc/windlass/trust/ca-bundle.crt}
mounts: |-
  - {name: config, mountPath: /etc/keystone/keystone.conf, subPath: keystone.conf}
  - {name: config, mountPath: /etc/keystone/policy.yaml, subPath: policy.yaml}
  - {name: fernet-keys, mountPath: /etc/keystone-keys/fernet}
  - {name: credential-keys, mountPath: /etc/keystone-keys/credential}
  - {name: trust, mountPath: /etc/windlass/trust}
  - {name: cache-tls, mountPath: /etc/windlass/cache-tls}
volumes: |-
  {{- include "library.secretVolume" (list "cache-tls" (printf "%s-cache-tls" (include "library.dependencyName" .))) | nindent 2 }}
  {{- include "library.secretVolume" (list "config" "keystone-config") | nindent 2 }}
  {{- include "library.secretVolume" (list "fernet-keys" (printf "%s-fernet-keys" $name)) | nindent 2 }}
  {{- include "library.secretVolume" (list "credential-keys" (printf "%s-credential-keys" $name)) | nindent 2 }}
  - {name: trust, configMap: {name: keystone-ca-certificates}}
{{- end }}

{{- define "keystone.notificationsInput" -}}
{{ include "library.queueInput" (dict "root" . "server" .Values.notifications.serverRef.name "virtualHost" .Values.notifications.virtualHost) }}
{{- end }}

{{- define "keystone.serviceURL" -}}
https://keystone.{{ .Release.Namespace }}.svc:5000/v3
{{- end }}

{{/* The user's value of a whole-number option. Takes a list of the root, the section, the option and the default. */}}
{{- define "keystone.option" -}}
{{- $value := index . 3 }}
{{- range $section, $options := (index . 0).Values.keystoneConfig }}
  {{- if eq (lower $section) (index $ 1) }}{{ $value = dig (index $ 2) $value $options }}{{ end }}
{{- end }}
{{- int64 $value }}
{{- end }}

{{- define "keystone.bootstrapEnv" -}}
{{- $admin := printf "%s-admin" (include "library.name" .) -}}
- name: OS_BOOTSTRAP_USERNAME
  valueFrom: {secretKeyRef: {name: {{ $admin }}, key: OS_USERNAME}}
- name: OS_BOOTSTRAP_PASSWORD
  valueFrom: {secretKeyRef: {name: {{ $admin }}, key: OS_PASSWORD}}
- name: OS_BOOTSTRAP_PROJECT_NAME
  valueFrom: {secretKeyRef: {name: {{ $admin }}, key: OS_PROJECT_NAME}}
- name: OS_BOOTSTRAP_REGION_ID
  value: {{ include "library.literal" .Values.region.name }}
- name: OS_BOOTSTRAP_PUBLIC_URL
  value: {{ include "library.ingressURL" .Values.api.ingress }}/v3
- name: OS_BOOTSTRAP_INTERNAL_URL
  value: {{ with .Values.api.internal }}{{ include "library.ingressURL" .ingress }}/v3{{ else }}{{ include "keystone.serviceURL" . }}{{ end }}
- name: OS_BOOTSTRAP_ADMIN_URL
  value: {{ include "keystone.serviceURL" . }}
{{- end }}
