apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "operator.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "operator.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "operator.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "priorityClassName" "imagePullSecrets" "nodeSelector" "affinity" "tolerations" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "operator.selector" . | nindent 14 }}
      containers:
        - name: windlass
          image: {{ .Values.image.reference | default (printf "%s/windlass:%s" .Values.imageRegistry .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --leader-elect
            - --metrics-address=:8080
            - --health-address=:8081
            - {{ print "--image-registry=" .Values.imageRegistry | quote }}
            - {{ print "--cluster-domain=" .Values.clusterDomain | quote }}
            - {{ print "--log-level=" .Values.logLevel | quote }}
            - {{ print "--settle-time=" .Values.settleTime | quote }}
            - {{ print "--keystone-period=" .Values.keystonePeriod | quote }}
            {{- if .Values.webhook.enabled }}
            - --webhook-address=:9443
            - --webhook-name={{ .Release.Name }}
            {{- end }}
            {{- if .Values.skipCRDs }}
            - --skip-crds
            {{- end }}
            {{- if .Values.namespaceTerm }}
            - --namespace-term
            {{- end }}
            {{- with .Values.namespaces }}
            - {{ print "--namespaces=" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.kinds }}
            - {{ print "--kinds=" (join "," .) | quote }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .Values.goMemoryLimit }}
            - name: GOMEMLIMIT
              value: {{ quote . }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
            {{- if .Values.webhook.enabled }}
            - name: webhook
              containerPort: 9443
            {{- end }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
