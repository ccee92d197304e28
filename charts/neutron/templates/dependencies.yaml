{{ include "library.dependencies" . }}
---
{{ include "library.config" (dict "root" .
     "input" (dict "processes" (int .Values.api.wsgiProcesses) "metadata" (hasKey .Values "novaRef"))
     "further" (list (dict "user" (dict "path" "spec.neutronML2Config" "options" .Values.neutronML2Config)))) }}
---
# The workers of one pod share its time of start, which uWSGI fills in only in a file.
{{ include "library.secret" (dict "root" . "name" "neutron-uwsgi" "component" "script" "asks" (dict "config" true)) }}
stringData:
  uwsgi.ini: |
    [uwsgi]
    start-time = %t
{{- range list "northbound" "southbound" }}
---
apiVersion: infra.yaook.cloud/v1
kind: OVSDBService
{{ include "library.metadata" (dict "root" $ "name" (print "neutron-" .) "component" (print . "_ovsdb")
     "asks" (dict "spec-path" (printf "spec.setup.ovn.%sOVSDB" .))) }}
spec:
  dbSchema: {{ . }}
  {{- $block := get $.Values.setup.ovn (print . "OVSDB") }}
  {{- merge (pick $.Values.AsMap "images" "imagePullSecrets") (omit $block "ovnRelay") | toYaml | nindent 2 }}
  {{- if hasKey $block "ovnRelay" }}
  ovnRelay:
    {{- include "library.ovnRelay" $block.ovnRelay | nindent 4 }}
  {{- end }}
{{- end }}
