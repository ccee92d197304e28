{{- $name := printf "%s-mq" (include "library.name" .) }}
{{- $server := dict "root" . "name" $name "component" "amqpserver" "wave" 10 }}
{{- $main := dict "root" . "name" "rabbitmq" "image" "rabbitmq" "override" .Values.image
      "cpu" "100m" "memory" "256Mi" "resources" .Values.resources }}
apiVersion: apps/v1
kind: StatefulSet
{{ include "library.metadata" (merge (dict "asks" (dict
     "scheduling-keys" "infra.yaook.cloud/mq,infra.yaook.cloud/any"
     "members" "rabbitmq" "wanted-members" (int .Values.replicas) "members-certificate" (printf "%s-peer" $name))) $server) }}
spec:
  replicas: {{ include "library.members" . }}
  serviceName: {{ $name }}
  # Members wait for each other at start.
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels:
      {{- include "library.labels" $server | nindent 6 }}
  template:
    {{- include "library.pod" (merge (dict "container" $main.name "id" 10006 "settings" .Values.AsMap) $server) | nindent 4 }}
      terminationGracePeriodSeconds: 120
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: [tini, --, /windlass/windlass-pod, rabbitmq, --node=$(RABBITMQ_NODENAME), --address=$(POD_IP)]
          # The command-line tools need these too.
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: MEMORY_LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}}
            - {name: HOME, value: /run/rabbitmq}
            - name: RABBITMQ_NODENAME
              value: rabbit@$(POD_NAME).{{ $name }}.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}
            - {name: RABBITMQ_USE_LONGNAME, value: "true"}
            - {name: RABBITMQ_MNESIA_BASE, value: /var/lib/rabbitmq/data}
            - {name: RABBITMQ_LOG_BASE, value: /tmp}
            - {name: RABBITMQ_CONFIG_FILES, value: /run/rabbitmq/member.conf}
            - {name: ERL_CRASH_DUMP_SECONDS, value: "0"}
            - {name: RABBITMQ_SCHEDULER_BUSY_WAIT_THRESHOLD, value: none}
          ports:
            - {name: amqps, containerPort: 5671}
            - {name: management, containerPort: 15671}
            {{- if .Values.enableExporter }}
            - {name: metrics, containerPort: 15691}
            {{- end }}
            - {name: health, containerPort: 9200}
          # No liveness probe: a member may wait for its peers, or replay its log, for any time.
          readinessProbe:
            httpGet: {port: health, path: /ready}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 2
          volumeMounts:
            - {name: data, mountPath: /var/lib/rabbitmq}
            - {name: config, mountPath: /etc/rabbitmq}
            - {name: run, mountPath: /run/rabbitmq}
            {{- range list "tls" "peer" "admin" "cookie" "member" }}
            - {name: {{ . }}, mountPath: /etc/windlass/{{ . }}}
            {{- end }}
            {{- include "library.mounts" .Values | nindent 12 }}
      volumes:
        - {name: run, emptyDir: {medium: Memory}}
        {{- range list "config" "tls" "peer" "admin" "cookie" }}
        {{- include "library.secretVolume" (list . (printf "%s-%s" $name .)) | nindent 8 }}
        {{- end }}
        {{- include "library.memberVolume" . | nindent 8 }}
        {{- include "library.volumes" .Values | nindent 8 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ toJson .Values.storageSize }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" . "name" $name "component" "headless_service") }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "library.labels" $server | nindent 4 }}
  ports:
    - {name: inter-node, port: 25672}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" . "name" (printf "%s-frontend" $name) "component" "frontend_service" "wave" 10) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" $server | nindent 4 }}
  ports:
    - {name: amqps, port: 5671}
    - {name: management, port: 15671, appProtocol: https}
---
{{ include "library.budget" (merge (dict "replicas" (include "library.members" . | int)) $server) }}
