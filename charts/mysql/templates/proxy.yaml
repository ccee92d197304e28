{{- $name := printf "%s-db" (include "library.name" .) }}
{{- $proxy := dict "root" . "name" (printf "%s-proxy" $name) "component" "db_proxy" "wave" 10 }}
# Not a config Secret: a change is reloaded, and open connections stay.
apiVersion: v1
kind: ConfigMap
{{ include "library.metadata" (merge (dict "component" "db_proxy_config") $proxy) }}
data:
  haproxy.cfg: |
    global
      log stdout format raw local0 notice
      maxconn 4096
      nbthread 1

    resolvers cluster
      parse-resolv-conf
      timeout resolve 1s
      hold valid 1s

    defaults
      log global
      timeout connect 5s
      timeout client {{ .Values.timeoutClient | int }}s
      timeout server {{ .Values.timeoutClient | int }}s

    # TLS passes through and ends in the server.
    listen mysql
      mode tcp
      bind ":::${PORT}" v4v6
      option tcpka
      option httpchk GET /ready
      default-server check port 9200 inter 1s rise 1 fall 5 on-marked-down shutdown-sessions resolvers cluster init-addr last,none
      server member-0 {{ $name }}-0.{{ $name }}.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}:3306

    frontend health
      mode http
      bind :::8404 v4v6
      monitor-uri /.windlass/ready
      monitor fail if { nbsrv(mysql) eq 0 }
---
apiVersion: apps/v1
kind: Deployment
{{ include "library.metadata" (merge (dict "asks" (dict
     "scheduling-keys" "infra.yaook.cloud/db,infra.yaook.cloud/any")) $proxy) }}
spec:
  replicas: {{ .Values.proxy.replicas }}
  revisionHistoryLimit: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "library.labels" $proxy | nindent 6 }}
  template:
    {{- include "library.pod" (merge (dict "container" "haproxy" "id" 10003 "settings" .Values.proxy) $proxy) | nindent 4 }}
      containers:
        {{- include "library.haproxy" (dict "root" . "name" "haproxy" "reloader" "service-reload"
              "override" .Values.proxy.image "resources" .Values.proxy.resources
              "port" 3306 "healthPort" 8404 "healthScheme" "HTTP" "config" "/etc/windlass/proxy/haproxy.cfg"
              "watch" (dict "name" "config" "mountPath" "/etc/windlass/proxy")
              "mounts" (include "library.extraMounts" .Values.proxy)) | nindent 8 }}
      volumes:
        - {name: config, configMap: {name: {{ $proxy.name }}}}
        - {name: haproxy-sockets, emptyDir: {}}
        {{- include "library.extraVolumes" .Values.proxy | nindent 8 }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" . "name" (printf "%s-frontend" $name) "component" "frontend_service" "wave" 10) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" $proxy | nindent 4 }}
  ports:
    - {name: mysql, port: 3306}
---
{{ include "library.budget" (merge (dict "replicas" .Values.proxy.replicas) $proxy) }}
