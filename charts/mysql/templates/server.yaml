{{- $name := printf "%s-db" (include "library.name" .) }}
{{- $members := include "library.members" . | int }}
{{- $server := dict "root" . "name" $name "component" "database" "wave" 10 }}
{{- $main := dict "root" . "name" "mariadb-galera" "image" "mariadb" "override" .Values.image
      "cpu" "100m" "memory" "256Mi" "resources" .Values.resources }}
apiVersion: apps/v1
kind: StatefulSet
{{ include "library.metadata" (merge (dict "asks" (dict
     "scheduling-keys" "infra.yaook.cloud/db,infra.yaook.cloud/any"
     "members" "galera" "wanted-members" (int .Values.replicas)
     "members-certificate" (printf "%s-replication-tls" $name))) $server) }}
spec:
  replicas: {{ $members }}
  updateStrategy: {type: OnDelete}
  serviceName: {{ $name }}
  # Members of a cluster wait for each other at start, and this field cannot be changed later.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "library.labels" $server | nindent 6 }}
  template:
    {{- include "library.pod" (merge (dict "container" $main.name "id" 10002 "settings" .Values.AsMap) $server) | nindent 4 }}
      terminationGracePeriodSeconds: 300
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command:
            - tini
            - --
            - /windlass/windlass-pod
            - mariadb
            - --schema={{ .Values.database }}
            - --address=$(POD_IP)
            - --peers={{ $name }}.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}.
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            # For scripts that run the client in this container.
            - name: MARIADB_DATABASE
              value: {{ quote .Values.database }}
            - name: MARIADB_ROOT_PASSWORD
              valueFrom: {secretKeyRef: {name: {{ $name }}-admin, key: password}}
          ports:
            - {name: mysql, containerPort: 3306}
            - {name: health, containerPort: 9200}
            - {name: report, containerPort: 9201}
            - {name: replication, containerPort: 4567}
            - {name: ist, containerPort: 4568}
            - {name: sst, containerPort: 4444}
          # No liveness probe: crash recovery and state transfers take as long as they take.
          readinessProbe:
            httpGet: {port: health, path: /ready}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 2
          volumeMounts:
            - {name: data, mountPath: /var/lib/mysql}
            - {name: config, mountPath: /etc/mysql}
            - {name: run, mountPath: /run/mysqld}
            - {name: tls, mountPath: /etc/windlass/tls}
            - {name: admin, mountPath: /etc/windlass/admin}
            - {name: replication-tls, mountPath: /etc/windlass/replication}
            - {name: member, mountPath: /etc/windlass/member}
            - {name: cluster, mountPath: /etc/windlass/cluster}
            {{- include "library.mounts" .Values | nindent 12 }}
        {{- include "mysql.exporter" . | nindent 8 }}
      volumes:
        - {name: run, emptyDir: {medium: Memory}}
        - {name: cluster, configMap: {name: {{ $name }}-cluster}}
        {{- include "library.memberVolume" . | nindent 8 }}
        {{- range list "config" "tls" "replication-tls" "admin" }}
        {{- include "library.secretVolume" (list . (printf "%s-%s" $name .)) | nindent 8 }}
        {{- end }}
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
    - {name: mysql, port: 3306}
---
# A lone member restarts without the operator, and so has to know that it is alone.
apiVersion: v1
kind: ConfigMap
{{ include "library.metadata" (dict "root" . "name" (printf "%s-cluster" $name) "component" "db_cluster") }}
data:
  members: {{ quote $members }}
---
{{ include "library.budget" (merge (dict "replicas" $members) $server) }}
