{{/* The ConfigMap with the CAs of the service's Keystone, as library.trustBundle takes it. Takes the root. */}}
{{- define "library.keystoneTrust" -}}
{{- $ref := .Values.keystoneRef -}}
configmap/{{ ternary "keystone" (print $ref.name "-external") (eq $ref.kind "KeystoneDeployment") }}-ca-certificates
{{- end }}

{{/* Where the service's Keystone is, as input for its config.cue. Takes the root. */}}
{{- define "library.identityInput" -}}
{{- $ref := .Values.keystoneRef }}
{{- $config := ternary "keystone-internal-config" (print $ref.name "-external-config") (eq $ref.kind "KeystoneDeployment") -}}
authURL: {configMapKeyRef: {name: {{ $config }}, key: OS_AUTH_URL}}
publicURL: {configMapKeyRef: {name: {{ $config }}, key: PUBLIC_AUTH_URL}}
interface: {configMapKeyRef: {name: {{ $config }}, key: OS_INTERFACE}}
region: {configMapKeyRef: {name: {{ $config }}, key: OS_REGION_NAME}}
{{- end }}

{{/*
A KeystoneUser and its password. Takes root. As with library.database, each password generation is a user of its own.

With role, such as "trustee", it is a further user that keeps its ID and gets each new password in place, unless it is
replaceable. spec adds fields to the KeystoneUser.
*/}}
{{- define "library.keystoneUser" -}}
{{- $secret := (include "library.loginInput" . | fromYaml).password.secretKeyRef }}
{{- $asks := dict "password" "password" "disposable" true }}
{{- if and .role (not .replaceable) }}{{ $asks = dict "password" "password" "generation" (include "library.passwordGeneration" .root) }}{{ end -}}
{{ include "library.secret" (dict "root" .root "name" $secret.name "component" "keystone_password" "asks" $asks) }}
---
apiVersion: yaook.cloud/v1
kind: KeystoneUser
{{ include "library.metadata" (dict "root" .root "name" (include "library.keystoneUserName" .) "component" "keystone_user") }}
spec:
  {{- merge (dict "keystoneRef" .root.Values.keystoneRef "passwordSecretKeyRef" $secret) (.spec | default dict) | toYaml | nindent 2 }}
{{- end }}

{{- define "library.keystoneUserName" -}}
{{ include "library.dependencyName" .root }}-{{ .role | default (include "library.passwordGeneration" .root) }}
{{- if .replaceable }}-{{ include "library.passwordGeneration" .root }}{{ end }}
{{- end }}

{{/* That user's login, as input for a config.cue. Takes the same arguments. */}}
{{- define "library.loginInput" -}}
{{- $name := include "library.keystoneUserName" . -}}
user: {{ $name }}.{{ .root.Release.Namespace }}.{{ include "library.clusterDomain" .root }}
password:
  secretKeyRef: {name: {{ $name }}-keystone-login, key: password}
{{- end }}

{{/*
An API's entry in the catalog, once it serves. Takes the arguments of library.api, and catalog. Port 443 is left out, as
clients leave it out of the Host header, and a URL that Heat has signed with it would be refused.
*/}}
{{- define "library.keystoneEndpoint" -}}
{{- $path := .catalog.path | default "" }}
{{- $inCluster := printf "https://%s.%s.svc:%d" .service .root.Release.Namespace (int .port) }}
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
