{{- $name := printf "%s-memcached" (include "library.name" .) }}
{{- $server := dict "root" . "name" $name "component" "memcached" }}
apiVersion: apps/v1
kind: StatefulSet
{{ include "library.metadata" (merge (dict "asks" (dict
     "scheduling-keys" "infra.yaook.cloud/caching,infra.yaook.cloud/any")) $server) }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "library.labels" $server | nindent 6 }}
  template:
    {{- include "library.pod" (merge (dict "container" "memcached" "id" 10004 "settings" .Values.AsMap) $server) | nindent 4 }}
      containers:
        {{- include "library.container" (dict "root" . "name" "memcached" "image" "memcached" "override" .Values.image
              "cpu" "10m" "memory" (printf "%dMi" (add .Values.memory 32)) "resources" .Values.resources) | nindent 8 }}
          command:
            - memcached
            - --memory-limit={{ .Values.memory | int }}
            - --conn-limit={{ .Values.connections | int }}
            - --udp-port=0
            {{- if .Values.tls }}
            - --enable-ssl
            - --listen=0.0.0.0:11211,[::]:11211,notls:127.0.0.1:11212
            - --extended=ssl_chain_cert=/etc/windlass/tls/tls.crt,ssl_key=/etc/windlass/tls/tls.key
            - --extended=ssl_verify_mode=2,ssl_ca_cert=/etc/windlass/tls/ca.crt
            {{- end }}
          ports:
            - {name: memcached, containerPort: 11211}
          readinessProbe:
            tcpSocket: {port: memcached}
            periodSeconds: 2
            failureThreshold: 5
          volumeMounts:
            {{- include "library.extraMounts" .Values | nindent 12 }}
        {{- if .Values.tls }}
            - {name: tls, mountPath: /etc/windlass/tls}
        {{- include "library.container" (dict "root" . "name" "service-reload" "image" "windlass-pod"
              "cpu" "5m" "memory" "16Mi" "resources" .Values.resources) | nindent 8 }}
          args: [reload, "--memcached=127.0.0.1:11212", /etc/windlass/tls]
          volumeMounts:
            - {name: tls, mountPath: /etc/windlass/tls}
        {{- end }}
        {{- include "memcached.exporter" . | nindent 8 }}
      volumes:
        {{- include "library.extraVolumes" .Values | nindent 8 }}
{{- if .Values.tls }}
        {{- include "library.secretVolume" (list "tls" (printf "%s-tls" $name)) | nindent 8 }}
---
{{ include "library.certificate" (dict "root" . "name" (printf "%s-tls" $name) "component" "certificate" "service" $name
     "issuerRef" .Values.issuerRef "host" (printf "*.%s.%s.svc.%s" $name .Release.Namespace (include "library.clusterDomain" .))) }}
{{- end }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (merge (dict "component" "headless_service") $server) }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "library.labels" $server | nindent 4 }}
  ports:
    - {name: memcached, port: 11211}
---
{{ include "library.budget" (merge (dict "replicas" .Values.replicas) $server) }}
