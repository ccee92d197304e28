{{/*
A Secret, whose annotations can ask a hook to fill it. Takes an entry of secrets, or the arguments of library.metadata.
Unless there is stringData, the caller can add annotations at an indent of 4.
*/}}
{{- define "library.secret" -}}
apiVersion: v1
kind: Secret
type: Opaque
{{ include "library.metadata" . }}
{{- with .stringData }}
stringData:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* The password of one generation of a login. Takes the arguments of library.metadata. */}}
{{- define "library.disposablePassword" -}}
{{ include "library.secret" . }}
    windlass.dev/password: password
    windlass.dev/disposable: "true"
{{- end }}

{{/* An entry of configs with the library's any_password.py, for mountSecrets: [launcher]. Takes the root. */}}
{{- define "library.launcher" -}}
{{ .Chart.Name }}-launcher:
  component: script
  files:
    - name: any_password.py
      text: {{ .Subcharts.library.Files.Get "files/any_password.py" | required "the library chart has no any_password.py" | quote }}
{{- end }}

{{/*
A cert-manager Certificate, to which the certificates hook adds the common name. Takes an entry of certificates, and
optionally serverOnly: that leaves out client authentication, which public CAs do not sign.
*/}}
{{- define "library.certificate" -}}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "library.metadata" (dict "root" .root "name" .name "component" (.component | default "certificate") "annotations" .annotations) }}
    {{- if or .ownCA (not .issuerRef) }}
    windlass.dev/built-in-ca: {{ .ownCA | default "true" | quote }}
    {{- end }}
    {{- if .keptCA }}
    windlass.dev/kept-ca: "true"
    {{- end }}
spec:
  secretName: {{ .name | quote }}
  {{- with .commonName }}
  commonName: {{ quote . }}
  {{- end }}
  issuerRef:
    {{- merge (pick (.issuerRef | default dict) "name" "kind" "group") (dict "name" "windlass-ca" "kind" "Issuer") | toYaml | nindent 4 }}
  {{- $algorithm := (.issuerRef).keyAlgorithm | default "ECDSA" }}
  privateKey:
    algorithm: {{ $algorithm }}
    rotationPolicy: Always
  usages:
    - digital signature
    - server auth
    {{- if not .serverOnly }}
    - client auth
    {{- end }}
    {{- if eq $algorithm "RSA" }}
    - key encipherment
    {{- end }}
    {{- include "library.items" .usages | indent 4 }}
  {{- with .addresses }}
  ipAddresses: {{ toJson . }}
  {{- end }}
  dnsNames:
    {{- with .host }}
    - {{ quote . }}
    {{- end }}
    {{- with .serviceName }}
    {{- $host := printf "%s.%s" . $.root.Release.Namespace }}
    - {{ $host }}.svc
    - {{ $host }}.svc.{{ include "library.clusterDomain" $.root }}
    - {{ $host }}
    - {{ . }}
    {{- end }}
    {{- include "library.items" .furtherHosts | indent 4 }}
{{- end }}

{{/* A ConfigMap with the CAs of the spec and of the entry's sources. Takes an entry of trustBundles. */}}
{{- define "library.trustBundle" -}}
apiVersion: v1
kind: ConfigMap
{{ include "library.metadata" (dict "root" .root "name" .name "component" "ca_certs") }}
    windlass.dev/trust: {{ .sources | default (include "library.defaultTrust" .root | fromYamlArray) | uniq | join "," | quote }}
data:
  ca-bundle.crt: {{ .root.Values.caCertificates | default list | join "\n" | quote }}
{{- end }}

{{/* The sources of a trust bundle for all of the chart's dependencies. Takes the root. */}}
{{- define "library.defaultTrust" -}}
{{- $own := list (get .Dependencies.databases .Chart.Name) .Dependencies.memcached .Dependencies.messageQueue .Dependencies.notifications }}
{{- range compact $own }}
- {{ .tlsSecret }}
{{- end }}
{{- range .Dependencies.databases }}
- {{ .tlsSecret }}
{{- end }}
{{- if .Values.keystoneRef }}
- {{ include "library.keystoneTrust" . }}
{{- end }}
{{- end }}
