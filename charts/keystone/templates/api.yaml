{{- define "keystone.apiMounts" -}}
- {name: apache, mountPath: /etc/windlass/apache}
{{- if (.Values.extraProjected).sources }}
- {name: projected, mountPath: /etc/keystone-extra}
{{- end }}
{{- end }}

{{- define "keystone.apiVolumes" -}}
{{ include "library.secretVolume" (list "apache" "keystone-apache") }}
{{- with (.Values.extraProjected).sources }}
- name: projected
  projected:
    defaultMode: 0440
    sources: {{ toJson . }}
{{- end }}
{{- end }}

{{ include "library.api" (dict
     "root" . "name" "keystone-api" "service" "keystone" "component" "api" "wave" 40
     "port" 5000 "health" "/healthcheck"
     "keys" "any.yaook.cloud/api,identity.yaook.cloud/keystone-api,identity.yaook.cloud/keystone-any-service"
     "settings" .Values.api
     "container" "keystone"
     "command" (list "apache2" "-DFOREGROUND" "-f" "/etc/windlass/apache/httpd.conf")
     "cpu" "100m" "memory" (printf "%dMi" (mul 128 .Values.api.wsgiProcesses))
     "process" (include "keystone.process" . | fromYaml)
     "mounts" (include "keystone.apiMounts" .)
     "volumes" (include "keystone.apiVolumes" .)
     "asks" (dict "restart-on" "projected")) }}
