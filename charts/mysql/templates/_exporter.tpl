{{/*
It has no probe, and its image starts the program again, so a failure shows in Prometheus and not in the pod's readiness.
windlass-pod writes exporter.cnf, with a login that has no privilege and works only on the socket.
*/}}
{{- define "mysql.exporter" -}}
{{ include "library.container" (dict "root" . "name" "mysqld-exporter" "image" "exporter"
     "cpu" "5m" "memory" "24Mi" "resources" .Values.resources) }}
  args:
    - --config.my-cnf=/run/mysqld/exporter.cnf
    - --web.listen-address=:9104
    - --web.config.file=/etc/prometheus/web-tls.yaml
    {{- range list "slave_status" "info_schema.innodb_cmp" "info_schema.innodb_cmpmem" "info_schema.query_response_time" }}
    - --no-collect.{{ . }}
    {{- end }}
  ports:
    - {name: metrics, containerPort: 9104}
  volumeMounts:
    - {name: tls, mountPath: /etc/windlass/tls}
    - {name: run, mountPath: /run/mysqld, readOnly: true}
{{- end }}
