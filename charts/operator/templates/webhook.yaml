{{- if .Values.webhook.enabled }}
{{- $service := printf "%s-webhook" .Release.Name }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "operator.labels" . | nindent 4 }}
  {{- if .Values.webhook.issuerRef }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $service }}-tls
  {{- end }}
webhooks:
  - name: validate.windlass.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    # The reconciler checks again, so an operator that is down need not lock anyone out.
    failurePolicy: Ignore
    timeoutSeconds: 5
    # The operator, or cert-manager, adds the caBundle.
    clientConfig:
      service:
        name: {{ $service }}
        namespace: {{ .Release.Namespace }}
        path: /validate
    rules:
      {{- range $group, $plurals := .Files.Get "kinds.yaml" | fromYaml }}
      - apiGroups: [{{ $group }}]
        apiVersions: [v1]
        resources: {{ toJson $plurals }}
        operations: [CREATE, UPDATE]
      {{- end }}
    # Nested resources are the operator's own writes.
    objectSelector:
      matchExpressions:
        - {key: state.yaook.cloud/parent-name, operator: DoesNotExist}
    {{- with .Values.namespaces }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
    {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $service }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "operator.labels" . | nindent 4 }}
spec:
  selector: {{- include "operator.selector" . | nindent 4 }}
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
{{- with .Values.webhook.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $service }}-tls
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "operator.labels" $ | nindent 4 }}
spec:
  secretName: {{ $service }}-tls
  issuerRef: {{ toJson . }}
  dnsNames:
    - {{ $service }}.{{ $.Release.Namespace }}.svc
{{- end }}
{{- end }}
