{{/*
The NetworkPolicy of one component of a server. Takes an entry of networkPolicies.

The rule for the clients comes last, because the network hook sets its peers. The name has a prefix, because users name their own
policies after the workloads, and Helm refuses a release whose object exists already.
*/}}
{{- define "library.networkPolicy" -}}
{{- $settings := .root.Values.networkPolicy | default dict }}
{{- if dig "enabled" true $settings -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "library.metadata" (dict "root" .root "name" (print "windlass-" .name) "component" "network_policy" "annotations" .annotations) }}
    {{- with .clients }}
    windlass.dev/clients: {{ ternary "known" "namespace" (hasKey $settings "from") }}
    {{- with .logins }}
    windlass.dev/login-kind: {{ .kind }}.{{ .field }}
    {{- end }}
    {{- with .nodes }}
    windlass.dev/node-clients: {{ join "," . | quote }}
    {{- end }}
    {{- with .hostNetwork }}
    windlass.dev/host-network-clients: {{ join "," . | quote }}
    {{- end }}
    {{- end }}
spec:
  podSelector: {{ include "library.ownPods" (list .root .selects) }}
  policyTypes: [Ingress]
  ingress:
    {{- if .members }}
    - from: [{podSelector: {{ include "library.ownPods" (list .root .selects) }}}]
    {{- end }}
    {{- with .ownPorts }}
    - from: [{podSelector: {{ include "library.ownPods" (list $.root "") }}}]
      ports: {{ include "library.policyPorts" . }}
    {{- end }}
    {{- with .operatorPorts }}
    - ports: {{ include "library.policyPorts" . }}
      {{- if not (dig "windlass" "operatorOnHost" false $.root.Values.AsMap) }}
      from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: windlass}}
          {{- with dig "windlass" "operatorNamespace" "" $.root.Values.AsMap }}
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}}
          {{- else }}
          namespaceSelector: {}
          {{- end }}
      {{- end }}
    {{- end }}
    {{- with .openPorts }}
    - ports: {{ include "library.policyPorts" . }}
    {{- end }}
    {{- with .clients }}
    {{- with .pods }}
    - from:
        {{- range . }}
        - podSelector: {{ toJson . }}
        {{- end }}
      ports: {{ include "library.policyPorts" (list $.clients.port) }}
    {{- end }}
    {{- with $settings.from }}
    - from: {{ toJson . }}
      ports: {{ include "library.policyPorts" (prepend ($.clients.furtherPorts | default list) $.clients.port) }}
    {{- end }}
    - from: [{podSelector: {{ include "library.ownPods" (list $.root "") }}}]
      ports: {{ include "library.policyPorts" (list .port) }}
    {{- end }}
{{- end }}
{{- end }}

{{/* A selector of the resource's pods. Takes a list of the root and a component, or "" for all components. */}}
{{- define "library.ownPods" -}}
{{- $labels := include "library.labels" (dict "root" (first .) "component" (last .)) | fromYaml }}
{{- if not (last .) }}{{ $labels = omit $labels "state.yaook.cloud/component" }}{{ end }}
{{- dict "matchLabels" $labels | toJson }}
{{- end }}

{{- define "library.policyPorts" -}}
[{{ range $i, $port := . }}{{ if $i }}, {{ end }}{protocol: TCP, port: {{ int $port }}}{{ end }}]
{{- end }}
