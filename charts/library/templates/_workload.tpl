{{/* A workload whose containers the chart describes in full. Takes an entry of workloads. */}}
{{- define "library.workload" -}}
{{- $replicated := has .kind (list "Deployment" "StatefulSet") }}
{{- range .containers }}{{ include "library.setDefaults" (list . (dict "root" $.root "resources" $.settings.resources)) }}{{ end }}
{{- if and .emptyClaims .settings.extraVolumes }}
  {{- $_ := set . "settings" (deepCopy .settings) }}
  {{- range .settings.extraVolumes }}
    {{- if .persistentVolumeClaim }}{{ $_ = set (unset . "persistentVolumeClaim") "emptyDir" dict }}{{ end }}
  {{- end }}
{{- end }}
{{- $main := first .containers }}
{{- include "library.setDefaults" (list $main (dict "override" .settings.image "extraVolumes" .settings.extraVolumes)) }}
{{- include "library.setDefaults" (list . (dict "container" $main.name "spread" $replicated)) }}
{{- if eq .kind "DaemonSet" }}
  {{- /* The kubelet would evict a pod of any lower priority when the guests' disks fill the node's disk. */}}
  {{- include "library.setDefaults" (list . (dict "privileged" true "priorityClassName" "system-node-critical")) }}
{{- end -}}
apiVersion: {{ if hasSuffix "Job" .kind }}batch/v1{{ else }}apps/v1{{ end }}
kind: {{ .kind }}
{{ include "library.metadata" . }}
spec:
  {{- toYaml .spec | nindent 2 }}
  {{- if not (hasSuffix "Job" .kind) }}
  selector:
    matchLabels:
      {{- include "library.labels" . | nindent 6 }}
  {{- end }}
  {{- if eq .kind "CronJob" }}
  jobTemplate:
    spec:
      {{- toYaml .jobSpec | nindent 6 }}
      template:
        {{- include "library.workloadPod" . | nindent 8 }}
  {{- else }}
  template:
    {{- include "library.workloadPod" . | nindent 4 }}
  {{- end }}
{{- if $replicated }}
---
{{ include "library.budget" (set . "replicas" .spec.replicas) }}
{{- end }}
{{- end }}

{{- define "library.workloadPod" -}}
{{- $main := first .containers }}
{{- include "library.pod" . }}
  {{- if eq .kind "DaemonSet" }}
  {{- include "library.onNode" .root | nindent 2 }}
  {{- if not .podNetwork }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- end }}
  {{- end }}
  {{- with .podSpec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if $main.windlassPod }}
  initContainers:
    {{- include "library.installer" $main | nindent 4 }}
  {{- end }}
  containers:
    {{- range .containers }}
    {{- include "library.describedContainer" . | nindent 4 }}
    {{- end }}
  volumes:
    {{- include "library.items" .volumes | indent 4 }}
    {{- if $main.windlassPod }}
    {{- include "library.installedVolumes" . | nindent 4 }}
    {{- end }}
    {{- include "library.extraVolumes" .settings | indent 4 }}
{{- end }}

{{/* Takes a #Container of the description, with root, resources, and optionally override and extraVolumes. */}}
{{- define "library.describedContainer" -}}
{{- if .haproxy }}
{{- include "library.haproxy" (merge (pick . "root" "name" "resources" "override" "volumeMounts" "extraVolumes") .haproxy) }}
{{- else }}
{{- include "library.container" . }}
  {{- with pick . "command" "args" "env" "ports" "startupProbe" "readinessProbe" "livenessProbe" "lifecycle" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if or .volumeMounts .windlassPod .extraVolumes }}
  volumeMounts:
    {{- include "library.items" .volumeMounts | indent 4 }}
    {{- if .windlassPod }}
    {{- include "library.installedMounts" . | nindent 4 }}
    {{- end }}
    {{- include "library.extraMounts" . | indent 4 }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The spec of a PersistentVolumeClaim. Takes a block with storageSize, and optionally storageClassName. */}}
{{- define "library.claimSpec" -}}
accessModes: [ReadWriteOnce]
{{- with .storageClassName }}
storageClassName: {{ quote . }}
{{- end }}
resources:
  requests:
    storage: {{ toJson .storageSize }}
{{- end }}

{{/*
The spec of a claim that several pods mount. Takes an optional block with accessMode, storageClassName and storageSize, whose defaults
values.yaml cannot hold.
*/}}
{{- define "library.sharedClaimSpec" -}}
accessModes: [{{ .accessMode | default "ReadWriteMany" }}]
{{- with .storageClassName }}
storageClassName: {{ quote . }}
{{- end }}
resources: {requests: {storage: {{ .storageSize | default "8Gi" | toJson }}}}
{{- end }}
