{{/*
An HTTP API: its pods with their TLS sidecars, the certificates, the Service, the Ingresses and the budget.

Takes root, name, service (the Service's name), component, wave, port, health (a path), keys, settings (an #API block
of the spec), container (the main one's name), command, cpu, memory and process (see library.job), and optionally
asks, and mounts and volumes that Jobs do not get. The command must listen on 127.0.0.1:8080.
*/}}
{{- define "library.api" -}}
{{- $sides := include "library.apiSides" . | fromYamlArray }}
{{- include "library.apiDeployment" (merge (dict "sides" $sides) .) }}
---
{{ include "library.secret" (dict "root" .root "name" (printf "%s-terminator" .name) "component" "terminator_config"
     "asks" (dict "config" true)) }}
stringData:
  haproxy.cfg: |
    {{- include "library.terminatorConfig" . | nindent 4 }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" .root "name" .service "component" (printf "%s_service" .component) "wave" .wave) }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" . | nindent 4 }}
  ports:
    {{- range $sides }}
    - {name: {{ .portName }}, port: {{ .servicePort }}, targetPort: {{ .port }}, appProtocol: https}
    {{- end }}
---
{{ include "library.budget" (merge (dict "replicas" .settings.replicas) .) }}
{{- range $sides }}
{{- if not (.ingress).externalCertificateSecretRef }}
---
{{ include "library.certificate" (dict "root" $.root "name" .secret "component" "certificate"
     "issuerRef" $.root.Values.issuerRef "host" (.ingress).fqdn "service" (ternary "" $.service (hasKey . "ingress"))) }}
{{- end }}
{{- if (.ingress).createIngress }}
---
{{ include "library.ingress" (merge (dict "side" .) $) }}
{{- end }}
{{- end }}
{{- end }}

{{/*
The ways into an API, each with a terminator of its own. Existing routes send public traffic to the Service's port
+ 1, while in the pod + 1 is the internal side.
*/}}
{{- define "library.apiSides" -}}
- {suffix: "", portName: https, port: {{ .port }}, servicePort: {{ .port }}, secret: {{ .name }}-tls}
- suffix: -external
  portName: external
  port: {{ add .port 2 }}
  servicePort: {{ add .port 1 }}
  secret: {{ (.settings.ingress.externalCertificateSecretRef).name | default (printf "%s-external-tls" .name) | quote }}
  ingress: {{ toJson .settings.ingress }}
{{- with .settings.internal }}
- suffix: -internal
  portName: internal
  port: {{ add $.port 1 }}
  servicePort: {{ add $.port 2 }}
  secret: {{ (.ingress.externalCertificateSecretRef).name | default (printf "%s-internal-tls" $.name) | quote }}
  {{- /* values.yaml cannot hold the defaults of an optional block. */}}
  ingress: {{ mergeOverwrite (dict "ingressClassName" "nginx" "createIngress" true) .ingress | toJson }}
{{- end }}
{{- end }}

{{- define "library.apiDeployment" -}}
{{- $main := dict "root" .root "name" .container "image" .process.image "override" .process.override
      "cpu" .cpu "memory" .memory "resources" .settings.resources }}
{{- $probe := dict "port" .port "scheme" "HTTPS" "path" .health | toJson -}}
apiVersion: apps/v1
kind: Deployment
{{ include "library.metadata" (merge (dict "asks" (dict "scheduling-keys" .keys)) .) }}
spec:
  replicas: {{ .settings.replicas }}
  revisionHistoryLimit: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "library.labels" . | nindent 6 }}
  template:
    {{- include "library.pod" (merge (dict "id" .process.id) .) | nindent 4 }}
      terminationGracePeriodSeconds: 60
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: {{ concat (list "tini" "--") (.process.prefix | default list) .command | toJson }}
          env:
            {{- .process.env | nindent 12 }}
          startupProbe: {httpGet: {{ $probe }}, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 600}
          readinessProbe: {httpGet: {{ $probe }}, periodSeconds: 5, timeoutSeconds: 10}
          livenessProbe: {httpGet: {{ $probe }}, periodSeconds: 30, timeoutSeconds: 30, failureThreshold: 6}
          lifecycle:
            preStop:
              exec:
                command: [/windlass/windlass-pod, drain{{ range .sides }}, {{ quote .port }}{{ end }}]
          volumeMounts:
            {{- .process.mounts | nindent 12 }}
            {{- with .mounts }}{{ nindent 12 . }}{{ end }}
            {{- include "library.mounts" .settings | nindent 12 }}
        {{- range .sides }}
        {{- include "library.haproxy" (dict "root" $.root "resources" $.settings.resources
              "name" (print "ssl-terminator" .suffix) "reloader" (print "service-reload" .suffix)
              "port" .port "healthPort" .port "healthScheme" "HTTPS" "config" "/etc/windlass/terminator/haproxy.cfg"
              "watch" (dict "name" (print "tls" .suffix) "mountPath" "/etc/windlass/tls")
              "mounts" "- {name: terminator, mountPath: /etc/windlass/terminator}") | nindent 8 }}
        {{- end }}
      volumes:
        {{- .process.volumes | nindent 8 }}
        {{- with .volumes }}{{ nindent 8 . }}{{ end }}
        {{- include "library.volumes" .settings | nindent 8 }}
        {{- include "library.secretVolume" (list "terminator" (printf "%s-terminator" .name)) | nindent 8 }}
        {{- range .sides }}
        {{- include "library.secretVolume" (list (print "tls" .suffix) .secret) | nindent 8 }}
        {{- end }}
        - {name: haproxy-sockets, emptyDir: {}}
{{- end }}

{{- define "library.ingress" -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "library.metadata" (dict "root" .root "name" (print .name .side.suffix) "wave" .wave
     "component" (printf "%s_ingress" .side.portName) "annotations" (merge (dict) (.side.ingress.annotations | default dict)
       (dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS"))) }}
spec:
  ingressClassName: {{ quote .side.ingress.ingressClassName }}
  tls:
    - hosts: [{{ quote .side.ingress.fqdn }}]
      secretName: {{ quote .side.secret }}
  rules:
    - host: {{ quote .side.ingress.fqdn }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ .service }}
                port: {name: {{ .side.portName }}}
{{- end }}

{{/* Takes an #Ingress block. */}}
{{- define "library.ingressURL" -}}
https://{{ .fqdn }}:{{ .port | default 443 }}
{{- end }}
