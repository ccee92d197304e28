{{- define "horizon.process" -}}
image: horizon
override: {{ .Values.image | default "" | quote }}
id: 10012
prefix:
  {{- include "library.memcachedTunnel" . | nindent 2 }}
env: |-
  - {name: HOME, value: /tmp}
  - {name: USER, value: horizon}
  - {name: DJANGO_SETTINGS_MODULE, value: openstack_dashboard.settings}
  - {name: PYTHONPATH, value: /etc/windlass/horizon}
  - {name: SSL_CERT_FILE, value: /etc/windlass/trust/ca-bundle.crt}
  - {name: REQUESTS_CA_BUNDLE, value: /etc/windlass/trust/ca-bundle.crt}
mounts: |-
  - {name: config, mountPath: /etc/windlass/horizon}
  - {name: config, mountPath: /etc/openstack-dashboard/local_settings.py, subPath: local_settings.py}
  - {name: config, mountPath: /etc/openstack-dashboard/local_settings.d/load_snippets.py, subPath: load_snippets.py}
  - {name: trust, mountPath: /etc/windlass/trust}
  - {name: cache-tls, mountPath: /etc/windlass/cache-tls}
  {{- if (.Values.extraSettings).sources }}
  - {name: snippets, mountPath: /etc/horizon-extra}
  {{- end }}
volumes: |-
  {{- include "library.secretVolume" (list "config" "horizon-config") | nindent 2 }}
  {{- include "library.secretVolume" (list "cache-tls" (printf "%s-cache-tls" (include "library.dependencyName" .))) | nindent 2 }}
  - {name: trust, configMap: {name: horizon-ca-certificates}}
  {{- with (.Values.extraSettings).sources }}
  - {name: snippets, projected: {defaultMode: 0440, sources: {{ toJson . }}}}
  {{- end }}
{{- end }}

{{- /* The public side is the port + 1, where existing routes expect it. */}}
{{ include "library.wsgiAPI" (dict "root" . "name" "horizon" "component" "horizon" "settings" .Values.AsMap "port" 8442
     "keys" "any.yaook.cloud/api,dashboard.yaook.cloud/horizon,dashboard.yaook.cloud/horizon-any-service"
     "process" (include "horizon.process" . | fromYaml) "asks" (dict "copy" "snippets")
     "module" "windlass_wsgi" "preload" true
     "uwsgi" (list "--threads=8" "--static-map=/static=/var/lib/openstack-dashboard/static" "--route=^/static/ donotlog:"
       "--static-expires-uri=^/static/dashboard/(css|js)/ 31536000")) }}
