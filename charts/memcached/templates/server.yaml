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
          ports:
            - {name: memcached, containerPort: 11211}
          readinessProbe:
            tcpSocket: {port: memcached}
            periodSeconds: 2
            failureThreshold: 5
          {{- with include "library.extraMounts" .Values }}
          volumeMounts:
            {{- nindent 12 . }}
          {{- end }}
      {{- with include "library.extraVolumes" .Values }}
      volumes:
        {{- nindent 8 . }}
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
