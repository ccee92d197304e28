{{/* A NodeSet, which creates a resource of a per-node kind for each node with a scheduling key. Takes an entry of nodeSets. */}}
{{- define "library.nodeSet" -}}
apiVersion: infra.yaook.cloud/v1
kind: NodeSet
{{ include "library.metadata" (set . "component" "node_set") }}
    windlass.dev/spec-path: {{ .settingsPath }}
spec:
  kind: {{ .kind }}
  schedulingKeys: {{ toJson .schedulingKeys }}
  {{- with .requires }}
  requires: {{ . }}
  {{- end }}
  {{- with .maxParallelMigrations }}
  maxParallelMigrations: {{ int . }}
  {{- end }}
  {{- with .fencing }}
  fencing: {{ toJson . }}
  {{- end }}
  template:
    {{- include "library.nestedSpec" . | nindent 4 }}
  {{- with .settings.configTemplates }}
  configTemplates:
    {{- range . }}
    - {{ dict "nodeSelectors" .nodeSelectors "settings" (omit . "nodeSelectors") | toYaml | indent 6 | trim }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
The fields of a pod's spec that put the pod on the node that its resource is named after, and keep the pod there whatever labels
and taints the node gets. Takes the root.
*/}}
{{- define "library.onNode" -}}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchFields:
            - {key: metadata.name, operator: In, values: [{{ include "library.name" . | quote }}]}
tolerations:
  - operator: Exists
{{- end }}

{{/*
The name of a login that belongs to one node. A rotation of the parent's passwords, or of this node's alone, changes the name. Takes a
list of the root and a prefix of up to 10 characters.
*/}}
{{- define "library.nodeLogin" -}}
{{- $root := first . }}
{{- $node := include "library.name" $root }}
{{- if gt (len $node) 44 }}{{ $node = printf "%sx%s" (trunc 35 $node) (sha256sum $node | trunc 8) }}{{ end -}}
{{ last . }}-{{ $node }}-{{ add (int $root.Values.passwordGeneration) (include "library.passwordGeneration" $root) }}
{{- end }}

{{/* A UUID that follows from the node's name alone. Takes the root. */}}
{{- define "library.nodeUUID" -}}
{{ include "library.uuid" (include "library.name" .) }}
{{- end }}

{{/* A UUID that follows from a text. */}}
{{- define "library.uuid" -}}
{{ regexReplaceAll "^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*" (sha256sum .) "$1-$2-8$3-8$4-$5" }}
{{- end }}

{{/*
The fields of a node's container whose windlass-pod answers probes and the operator. Takes the port. The container needs
library.nodeIP in its env, and library.healthFlags in its command.
*/}}
{{- define "library.nodeHealth" -}}
ports: [{name: node-health, containerPort: {{ . }}}]
readinessProbe: {httpGet: {port: node-health, path: /ready}, periodSeconds: 5, timeoutSeconds: 10}
{{- end }}

{{- define "library.healthFlags" -}}
- --health-address=$(NODE_IP)
- --health-port={{ . }}
{{- end }}

{{- define "library.nodeIP" -}}
{name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
{{- end }}

{{/* The Keystone role of the hypervisors' users, for which other services widen their policies. */}}
{{- define "library.hypervisorRole" -}}
windlass-hypervisor
{{- end }}
