{{/*
A Job. It always renders; its transition tells the operator when to run it.

Takes root, name, wave, transition, command and process, and optionally inputs, follows, env, and exit: flags of
`windlass-pod run` for a command whose exit code needs reading. process describes how the service's programs run:
image, override, id, jobKeys, prefix (the start of every command), and env, mounts and volumes as YAML lists.
*/}}
{{- define "library.job" -}}
{{- $settings := .root.Values.jobs | default dict }}
{{- $component := replace "-" "_" .name }}
{{- $main := dict "root" .root "name" (printf "%s-job" .name) "image" .process.image "override" .process.override
      "cpu" "100m" "memory" "192Mi" "resources" .root.Values.jobResources -}}
apiVersion: batch/v1
kind: Job
{{ include "library.metadata" (dict "root" .root "name" .name "component" $component "wave" .wave "asks" (dict
     "transition" .transition "inputs" .inputs "follows" .follows "scheduling-keys" .process.jobKeys)) }}
spec:
  backoffLimit: 0
  template:
    {{- include "library.pod" (dict "root" .root "component" $component "container" $main.name
          "id" .process.id "settings" $settings) | nindent 4 }}
      restartPolicy: Never
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: {{ concat (list "/windlass/windlass-pod" "run") (.exit | default list) (list "--") (.process.prefix | default list) .command | toJson }}
          env:
            {{- .process.env | nindent 12 }}
            {{- with .env }}{{ nindent 12 . }}{{ end }}
          volumeMounts:
            {{- .process.mounts | nindent 12 }}
            {{- include "library.mounts" $settings | nindent 12 }}
      volumes:
        {{- .process.volumes | nindent 8 }}
        {{- include "library.volumes" $settings | nindent 8 }}
{{- end }}
