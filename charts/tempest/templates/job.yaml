{{- define "tempest.input" -}}
target: {{ toYaml .Values.target | nindent 2 }}
region: {{ quote .Values.region.name }}
identity:
  {{- include "library.identityInput" . | nindent 2 }}
login:
  {{- include "library.loginInput" (dict "root" .) | nindent 2 }}
{{- end }}

{{- define "tempest.process" -}}
{{- $name := include "library.dependencyName" . -}}
image: tempest
id: 10014
jobKeys: operator.yaook.cloud/tempest,operator.yaook.cloud/any
env: |-
  - {name: HOME, value: /tmp}
  - {name: USER, value: tempest}
  - {name: OS_TEST_TIMEOUT, value: "1800"}
  - {name: SSL_CERT_FILE, value: /etc/windlass/trust/ca-bundle.crt}
  - {name: REQUESTS_CA_BUNDLE, value: /etc/windlass/trust/ca-bundle.crt}
mounts: |-
  - {name: config, mountPath: /etc/tempest}
  - {name: trust, mountPath: /etc/windlass/trust}
volumes: |-
  {{- include "library.secretVolume" (list "config" (printf "%s-config" $name)) | nindent 2 }}
  - {name: trust, configMap: {name: {{ $name }}-ca-certificates}}
{{- end }}

{{- $name := include "library.dependencyName" . }}
{{ include "library.keystoneUser" (dict "root" . "spec" (dict "deletionPolicy" "Delete")) }}
---
{{ include "library.trustBundle" (dict "root" . "name" (printf "%s-ca-certificates" $name) "secrets" (list (include "library.keystoneTrust" .))) }}
---
{{ include "library.secret" (dict "root" . "name" (printf "%s-config" $name) "component" "config"
     "asks" (dict "config" true "layered" "tempest.conf,plan.json")) }}
stringData:
  tempest.conf: |
    format: oslo
    chart: tempest
    file: tempest.conf
    schema: tempest/{{ include "library.release" . }}
    input:
      {{- include "tempest.input" . | nindent 6 }}
    user:
      path: spec.tempestConfig
      options:
        {{- .Values.tempestConfig | default dict | toYaml | nindent 8 }}
    secrets:
      path: spec.tempestSecrets
      items:
        {{- .Values.tempestSecrets | default list | toYaml | nindent 8 }}
  plan.json: |
    format: text
    chart: tempest
    file: plan.json
    input:
      {{- include "tempest.input" . | nindent 6 }}
  {{- (.Files.Glob "files/*.py").AsConfig | nindent 2 }}
---
{{- /* A new password or CA is no reason to test again, and neither is an operator with other defaults. */}}
{{- $asked := pick .Values.AsMap "target" "run" "keystoneRef" "region" "caCertificates" "tempestConfig" "tempestSecrets" "images" "jobs" "jobResources" }}
{{ include "library.job" (dict "root" . "name" $name "container" "tempest-job" "component" "tempest" "wave" 10
     "transition" "change" "inputs" (toJson $asked | sha256sum) "report" true
     "process" (include "tempest.process" . | fromYaml) "command" (list "python3" "-u" "/etc/tempest/run_tempest.py")) }}
