{{/* The ConfigMap with the CAs of the service's Keystone, as a source of a trust bundle. Takes the root. */}}
{{- define "library.keystoneTrust" -}}
{{- $ref := .Values.keystoneRef -}}
configmap/{{ ternary "keystone" (print $ref.name "-external") (eq $ref.kind "KeystoneDeployment") }}-ca-certificates
{{- end }}

{{/* Where the service's Keystone is, as oslo.#IdentityInput describes it. Takes the root. */}}
{{- define "library.identityInput" -}}
{{- $ref := .Values.keystoneRef }}
{{- $config := ternary "keystone-internal-config" (print $ref.name "-external-config") (eq $ref.kind "KeystoneDeployment") -}}
authURL: {configMapKeyRef: {name: {{ $config }}, key: OS_AUTH_URL}}
publicURL: {configMapKeyRef: {name: {{ $config }}, key: PUBLIC_AUTH_URL}}
interface: {configMapKeyRef: {name: {{ $config }}, key: OS_INTERFACE}}
region: {configMapKeyRef: {name: {{ $config }}, key: OS_REGION_NAME}}
{{- end }}

{{/* What .Dependencies.keystoneUsers has for an entry of keystoneUsers. The login is what oslo.#LoginInput describes. */}}
{{- define "library.keystoneConnection" -}}
{{- $name := printf "%s-%s" (include "library.name" .root) .name }}
{{- if not .keepID }}{{ $name = printf "%s-%s" $name (include "library.passwordGeneration" .root) }}{{ end -}}
resource: {{ $name }}
login:
  user: {{ $name }}.{{ .root.Release.Namespace }}.{{ include "library.clusterDomain" .root }}
  password:
    secretKeyRef: {name: {{ $name }}-keystone-login, key: password}
{{- end }}

{{/*
A KeystoneUser and its password. Takes an entry of keystoneUsers. As with library.database, each password generation is a
user of its own, unless the entry has keepID.
*/}}
{{- define "library.keystoneUser" -}}
{{- $connection := get .root.Dependencies.keystoneUsers .name }}
{{- $secret := dict "root" .root "name" $connection.login.password.secretKeyRef.name "component" "keystone_password" }}
{{- if .keepID }}
{{- include "library.secret" $secret }}
    windlass.dev/password: password
    windlass.dev/generation: {{ include "library.passwordGeneration" .root | quote }}
{{- else }}
{{- include "library.disposablePassword" $secret }}
{{- end }}
---
apiVersion: yaook.cloud/v1
kind: KeystoneUser
{{ include "library.metadata" (dict "root" .root "name" $connection.resource "component" "keystone_user") }}
    {{- with .neededWave }}
    windlass.dev/needed-wave: {{ quote . }}
    {{- end }}
spec:
  keystoneRef: {{ toJson .root.Values.keystoneRef }}
  passwordSecretKeyRef: {{ toJson $connection.login.password.secretKeyRef }}
  {{- with .spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/*
An API's entry in the catalog, in the wave after its pods. Takes an entry of apis.

The URLs leave out port 443. Clients leave that port out of the Host header, so a URL that Heat had signed with the port would
be refused.
*/}}
{{- define "library.keystoneEndpoint" -}}
{{- $path := .catalog.path | default "" }}
{{- $inCluster := printf "https://%s.%s.svc:%d" .serviceName .root.Release.Namespace (int .port) }}
{{- $internal := $inCluster }}
{{- with .settings.internal }}{{ $internal = include "library.ingressURL" .ingress | trimSuffix ":443" }}{{ end -}}
apiVersion: yaook.cloud/v1
kind: KeystoneEndpoint
{{ include "library.metadata" (dict "root" .root "name" (printf "%s-%s" (include "library.name" .root) .catalog.name)
     "component" "keystone_endpoint" "wave" (add1 .wave)) }}
spec:
  keystoneRef: {{ toJson .root.Values.keystoneRef }}
  region:
    {{- toYaml .root.Values.region | nindent 4 }}
  servicename: {{ .catalog.name }}
  servicetype: {{ .catalog.type }}
  description: {{ quote .catalog.description }}
  endpoints:
    public: {{ print (include "library.ingressURL" .settings.ingress | trimSuffix ":443") $path | quote }}
    internal: {{ print $internal $path | quote }}
    admin: {{ print $inCluster $path | quote }}
{{- end }}
