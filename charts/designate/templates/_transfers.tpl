{{/*
Designate and PowerDNS store each other's place, and only as an address. So each talks to its own pod's loopback, which
is the same in every cluster. A tunnel leads from there to HAProxy in the other's pods.
*/}}

{{/* The start of a command that runs the rest with such a tunnel. Takes root, port, service and certificate (a folder). */}}
{{- define "designate.tunnel" -}}
- /windlass/windlass-pod
- tunnel
- --dns
- --certificate={{ .certificate }}
- --trust=/etc/windlass/trust/ca-bundle.crt
- --routes=127.0.0.1:{{ .port }}={{ .service }}.{{ .root.Release.Namespace }}.svc:8853
- --
{{- end }}

{{/*
The far end's certificate, config, Service and monitor. Takes root, name, component, wave, service and port (where the program
takes DNS), and optionally apiPort, and from (the networks that may connect).
*/}}
{{- define "designate.proxy" -}}
{{ include "library.certificate" (dict "root" .root "name" (print .name "-tls") "component" "certificate"
     "issuerRef" .root.Values.issuerRef "service" .service) }}
---
{{ include "library.secret" (dict "root" .root "name" (print .name "-proxy") "component" "proxy_config" "asks" (dict "config" true)) }}
stringData:
  haproxy.cfg: |
    global
      log stdout format raw local0 warning
      maxconn 400
      nbthread 1
      hard-stop-after 10m
      ssl-default-bind-options ssl-min-ver TLSv1.2

    defaults
      mode tcp
      log global
      timeout connect 5s
      timeout client 1m
      timeout server 1m

    crt-store tls
      load crt /etc/windlass/tls/tls.crt key /etc/windlass/tls/tls.key alias leaf
    {{- $guard := "" }}
    {{- with .from }}{{ $guard = printf "tcp-request connection reject unless { src %s }" (replace "," " " .) }}{{ end }}

    # The program trusts whoever is on its loopback, so only clients with a certificate get there.
    listen dns
      bind ":::${PORT}" v4v6 ssl crt @tls/leaf ca-file /etc/windlass/tls/ca.crt verify required
      {{ $guard }}
      server main 127.0.0.1:{{ .port }} check inter 5s downinter 1s rise 1
    {{- with .apiPort }}

    listen control
      bind :::8081 v4v6 ssl crt @tls/leaf
      {{ $guard }}
      server main 127.0.0.1:{{ . }}
    {{- end }}

    frontend health
      mode http
      bind :::8404 v4v6
      monitor-uri /.windlass/ready
      monitor fail unless { nbsrv(dns) eq 1 }

    {{ include "library.haproxyMetrics" "/etc/windlass/tls" | indent 4 | trim }}
---
{{ include "library.monitor" (merge (dict "monitor" "haproxy_service_monitor" "port" 9101 "secret" (print .name "-tls"))
     (pick . "root" "name" "component" "wave" "service")) }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" .root "name" .service "component" (print .component "_tls_service") "wave" .wave) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" . | nindent 4 }}
  ports:
    - {name: dns, port: 8853, targetPort: 8853}
    {{- if .apiPort }}
    - {name: api, port: 8081, targetPort: 8081}
    {{- end }}
{{- end }}

{{/* The arguments of library.worker that put HAProxy into its pods. Takes root, name and settings. */}}
{{- define "designate.behindProxy" -}}
drain: 8853
probe: {httpGet: {port: 8404, path: /.windlass/ready}}
sidecars: |-
  {{- include "library.haproxy" (dict "root" .root "name" "haproxy" "reloader" "service-reload" "resources" .settings.resources
        "port" 8853 "metricsPort" 9101 "healthPort" 8404 "healthScheme" "HTTP" "config" "/etc/windlass/proxy/haproxy.cfg"
        "watch" (dict "name" "tls" "mountPath" "/etc/windlass/tls") "mounts" "- {name: proxy, mountPath: /etc/windlass/proxy}") | nindent 2 }}
volumes: |-
  - name: tls
    projected:
      defaultMode: 0440
      sources:
        - secret: {name: {{ .name }}-tls}
        - {{ include "library.serviceCertificateSource" (print .name "-tls") }}
  {{- include "library.secretVolume" (list "proxy" (print .name "-proxy")) | nindent 2 }}
  - {name: haproxy-sockets, emptyDir: {}}
{{- end }}
