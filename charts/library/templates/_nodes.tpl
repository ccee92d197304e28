{{/*
One resource of a per-node kind for each node with a key. Takes root, name, kind, wave, keys (a list), template (the spec
that all nodes share), configTemplates, path (the block of the spec that has those), and optionally requires and
maxParallelMigrations.
*/}}
{{- define "library.nodeSet" -}}
apiVersion: infra.yaook.cloud/v1
kind: NodeSet
{{ include "library.metadata" (dict "root" .root "name" .name "component" "node_set" "wave" .wave
     "asks" (dict "spec-path" .path "scheduling-keys" (join "," .keys))) }}
spec:
  kind: {{ .kind }}
  schedulingKeys: {{ toJson .keys }}
  {{- with .requires }}
  requires: {{ . }}
  {{- end }}
  {{- with .maxParallelMigrations }}
  maxParallelMigrations: {{ int . }}
  {{- end }}
  template:
    {{- toYaml .template | nindent 4 }}
  {{- with .configTemplates }}
  configTemplates:
    {{- range . }}
    - {{ dict "nodeSelectors" .nodeSelectors "settings" (omit . "nodeSelectors") | toYaml | indent 6 | trim }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
The fields of a pod's spec that keep it on the node that its resource is named after, whatever labels and taints the node
gets. Takes the root.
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
