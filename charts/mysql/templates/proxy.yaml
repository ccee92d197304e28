{{- $name := printf "%s-db" (include "library.name" .) }}
{{- $proxy := dict "root" . "name" (printf "%s-proxy" $name) "component" "db_proxy" "wave" 10 }}
{{- $ordinals := until (max (include "library.members" .) .Values.replicas | int) }}
# Not a config Secret: a change is reloaded, and open connections stay.
apiVersion: v1
kind: ConfigMap
{{ include "library.metadata" (merge (dict "component" "db_proxy_config") $proxy) }}
data:
  haproxy.cfg: |
    global
      log stdout format raw local0 notice
      maxconn 8192
      nbthread 1

    resolvers cluster
      parse-resolv-conf
      timeout resolve 1s
      hold valid 1s
      # While DNS is down the members keep their last addresses, and the checks decide.
      hold timeout 1d
      hold refused 1d
      hold other 1d

    defaults
      log global
      timeout connect 5s
      timeout client {{ .Values.timeoutClient | int }}s
      timeout server {{ .Values.timeoutClient | int }}s

    # TLS passes through and ends in the server.
    #
    # HAProxy 3.0 leaves a client hanging if its session is shut down while it connects to the server. So sessions are
    # shut down in this first stage, which connects at once.
    listen mysql
      mode tcp
      bind ":::${PORT}" v4v6
      option clitcpka
      # A member counts as up until its first check.
      tcp-request connection reject unless { nbsrv(members) eq 1 }
      {{- range $ordinals }}
      server member-{{ . }} abns@members track members/member-{{ . }} on-marked-down shutdown-sessions
      {{- end }}

    # The members choose the writer, so all proxies agree.
    listen members
      mode tcp
      bind abns@members
      retries 0
      option srvtcpka
      option httpchk GET /writer
      timeout check 5s
      default-server check port 9200 inter 1s fastinter 500ms downinter 500ms rise 1 fall 3 resolvers cluster init-addr last,none
      {{- range $ordinals }}
      server member-{{ . }} {{ $name }}-{{ . }}.{{ $name }}.{{ $.Release.Namespace }}.svc.{{ include "library.clusterDomain" $ }}:3306
      {{- end }}

    frontend health
      mode http
      bind :::8404 v4v6
      monitor-uri /.windlass/ready
      monitor fail unless { nbsrv(members) eq 1 }

    {{ include "library.haproxyMetrics" "/etc/windlass/proxy" | indent 4 | trim }}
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
              "port" 3306 "metricsPort" 9101 "healthPort" 8404 "healthScheme" "HTTP" "healthFailures" 10
              "config" "/etc/windlass/proxy/haproxy.cfg"
              "watch" (dict "name" "config" "mountPath" "/etc/windlass/proxy")
              "mounts" (include "library.extraMounts" .Values.proxy)) | nindent 8 }}
      volumes:
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: {{ $proxy.name }}}
              - {{ include "library.serviceCertificateSource" (printf "%s-tls" $proxy.name) }}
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
