{{- $name := include "ovsdb.name" . }}
{{- $port := include "library.ovsdbPort" .Values.dbSchema | int }}
{{- $server := dict "root" . "name" $name "component" "ovsdb" "wave" 10 }}
{{- $main := dict "root" . "name" "ovsdb" "image" "ovn" "override" .Values.image "cpu" "50m" "memory" "64Mi" "resources" .Values.resources }}
apiVersion: apps/v1
kind: StatefulSet
{{ include "library.metadata" (merge (dict "asks" (dict
     "scheduling-keys" "infra.yaook.cloud/ovsdb,infra.yaook.cloud/any"
     "data-at" (printf "a %s database" .Values.dbSchema) "data-field" "spec.dbSchema"
     "members" "ovsdb" "wanted-members" (int .Values.replicas) "members-certificate" (print $name "-tls"))) $server) }}
spec:
  replicas: {{ include "library.members" . }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  updateStrategy: {type: OnDelete}
  selector:
    matchLabels:
      {{- include "library.labels" $server | nindent 6 }}
  template:
    {{- include "library.pod" (merge (dict "container" $main.name "id" 10018 "settings" .Values.AsMap) $server) | nindent 4 }}
      terminationGracePeriodSeconds: 60
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command:
            - tini
            - --
            - /windlass/windlass-pod
            - ovsdb
            - --schema=/usr/share/ovn/ovn-{{ substr 0 1 .Values.dbSchema }}b.ovsschema
            - --address=ssl:$(POD_NAME).{{ include "ovsdb.domain" . }}:{{ add $port 2 }}
            - --election-timer={{ int .Values.raftElectionTimerMs }}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports:
            - {name: ovsdb, containerPort: {{ $port }}}
            - {name: health, containerPort: 9200}
          # No liveness probe: a member may wait for its peers, or read its log, for any time.
          readinessProbe:
            httpGet: {port: health, path: /ready}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 2
          volumeMounts:
            - {name: data, mountPath: /var/lib/ovsdb}
            {{- range list "config" "tls" "member" }}
            - {name: {{ . }}, mountPath: /etc/windlass/{{ . }}}
            {{- end }}
            {{- include "library.mounts" .Values | nindent 12 }}
      volumes:
        {{- range list "config" "tls" }}
        {{- include "library.secretVolume" (list . (printf "%s-%s" $name .)) | nindent 8 }}
        {{- end }}
        {{- include "library.memberVolume" . | nindent 8 }}
        {{- include "library.volumes" .Values | nindent 8 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        {{- include "ovsdb.claim" .Values | nindent 8 }}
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
    - {name: ovsdb, port: {{ $port }}}
    - {name: raft, port: {{ add $port 2 }}}
---
# It moves to the relays once they serve, and its clients need not know.
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" . "name" (print $name "-frontend") "component" "frontend_service" "wave" 30) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" (dict "root" . "component" (ternary "ovn_relay" "ovsdb" (hasKey .Values "ovnRelay"))) | nindent 4 }}
  ports:
    - {name: ovsdb, port: {{ $port }}}
---
{{ include "library.budget" (merge (dict "replicas" (include "library.members" . | int)) $server) }}
