{{- define "memcached.exporter" -}}
{{ include "library.container" (dict "root" . "name" "memcached-exporter" "image" "windlass-pod"
     "cpu" "5m" "memory" "16Mi" "resources" .Values.resources) }}
  ports:
    - {name: metrics, containerPort: 9150}
  {{- if .Values.tls }}
  args: [memcached-metrics, "--listen=:9150", --certificate=/etc/windlass/tls, "127.0.0.1:11212"]
  volumeMounts:
    - {name: tls, mountPath: /etc/windlass/tls}
  {{- else }}
  args: [memcached-metrics, "--listen=:9150", "127.0.0.1:11211"]
  {{- end }}
{{- end }}
