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
  {{- merge (pick $.Values.AsMap "images" "imagePullSecrets") (get $.Values.setup.ovn (print . "OVSDB")) | toYaml | nindent 2 }}
{{- end }}
