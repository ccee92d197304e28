{{- $release := include "library.release" . }}
{{ include "library.secret" (dict "root" . "name" "keystone-config" "component" "config"
     "asks" (dict "config" true "layered" "keystone.conf,policy.yaml")) }}
stringData:
  keystone.conf: |
    format: oslo
    chart: keystone
    file: keystone.conf
    schema: keystone/{{ $release }}
    input:
      release: {{ quote $release }}
      database:
        {{- include "library.databaseInput" . | nindent 8 }}
      memcached:
        {{- include "library.memcachedInput" . | nindent 8 }}
      {{- if .Values.notifications }}
      messageQueue:
        {{- include "keystone.notificationsInput" . | nindent 8 }}
      {{- end }}
    user:
      path: spec.keystoneConfig
      options:
        {{- toYaml .Values.keystoneConfig | nindent 8 }}
    secrets:
      path: spec.keystoneSecrets
      items:
        {{- toYaml .Values.keystoneSecrets | nindent 8 }}
  policy.yaml: |
    format: policy
    schema: keystone/{{ $release }}
    user:
      path: spec.policy
      options:
        {{- toYaml .Values.policy | nindent 8 }}
---
{{ include "library.secret" (dict "root" . "name" "keystone-apache" "component" "apache_config" "asks" (dict "config" true)) }}
stringData:
  httpd.conf: |
    {{- range list "mpm_event" "authn_core" "authz_core" "authz_host" "authz_user" "alias" "env" "headers" "rewrite" "setenvif" "auth_openidc" "wsgi" }}
    LoadModule {{ . }}_module /usr/lib/apache2/modules/mod_{{ . }}.so
    {{- end }}

    # The scheme is for the URLs that Apache builds: TLS has ended in a sidecar.
    ServerName https://keystone
    ServerTokens Prod
    TraceEnable Off
    Listen 127.0.0.1:8080
    DefaultRuntimeDir /tmp
    PidFile /tmp/httpd.pid
    WSGISocketPrefix /tmp/wsgi
    WSGIRestrictEmbedded On
    StartServers 1
    Timeout 600
    LimitRequestFieldSize 65535
    ErrorLog /dev/stderr
    ErrorLogFormat "%M"
    SetEnvIf Request_URI ^/healthcheck$ probe
    CustomLog /dev/stdout "%{X-Forwarded-For}i %t \"%m %U\" %>s %B %{ms}Tms" env=!probe

    <VirtualHost 127.0.0.1:8080>
      WSGIDaemonProcess keystone processes={{ .Values.api.wsgiProcesses }} threads=1 home=/tmp lang=C.UTF-8 locale=C.UTF-8
      WSGIScriptAlias / /usr/local/share/windlass/keystone.wsgi process-group=keystone application-group=%{GLOBAL}
      WSGIPassAuthorization On
      LimitRequestBody 114688
      <Directory /usr/local/share/windlass>
        Require all granted
      </Directory>
      IncludeOptional /etc/keystone-extra/keystone-api-vhost.conf
    </VirtualHost>
