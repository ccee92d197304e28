{{/*
A Job. It always renders; its transition tells the operator when to run it.

Takes root, name, wave, transition, command and process, and optionally inputs, follows, report, env, container and
component (for a name that varies), memory, settings and resources (in place of the spec's jobs and jobResources), and exit: flags of `windlass-pod run` for a command whose exit code needs reading.
process describes how the service's programs run:
image, override, id, jobKeys, prefix (the start of every command), and env, mounts and volumes as YAML lists.
*/}}
{{- define "library.job" -}}
apiVersion: batch/v1
kind: Job
{{ include "library.metadata" (dict "root" .root "name" .name "component" (.component | default (replace "-" "_" .name)) "wave" .wave "asks" (dict
     "transition" .transition "inputs" .inputs "follows" .follows "report" .report "scheduling-keys" .process.jobKeys)) }}
spec:
  {{- include "library.jobSpec" (merge (dict "container" (.container | default (printf "%s-job" .name))) .) | nindent 2 }}
{{- end }}

{{/*
A CronJob, which an upgrade suspends from before its first schema Job. Takes root, name, schedule, command and process,
and the options of library.job that are not about its transition.
*/}}
{{- define "library.cronJob" -}}
apiVersion: batch/v1
kind: CronJob
{{ include "library.metadata" (dict "root" .root "name" .name "component" (.component | default (replace "-" "_" .name)) "wave" 70
     "asks" (dict "stop-wave" 16 "scheduling-keys" .process.jobKeys)) }}
spec:
  schedule: {{ quote .schedule }}
  timeZone: Etc/UTC
  suspend: false
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      # One that hangs would hold up the next, and any upgrade.
      activeDeadlineSeconds: 21600
      {{- include "library.jobSpec" (merge (dict "container" (.container | default (printf "%s-cronjob" .name))) .) | nindent 6 }}
{{- end }}

{{- define "library.jobSpec" -}}
{{- $settings := .settings | default .root.Values.jobs | default dict }}
{{- $main := dict "root" .root "name" .container "image" .process.image "override" .process.override
      "cpu" "50m" "memory" (.memory | default "192Mi") "resources" (.resources | default .root.Values.jobResources) -}}
backoffLimit: 0
template:
  {{- include "library.pod" (dict "root" .root "component" (.component | default (replace "-" "_" .name)) "container" .container
        "id" .process.id "settings" $settings) | nindent 2 }}
    restartPolicy: Never
    initContainers:
      {{- include "library.installer" $main | nindent 6 }}
    containers:
      {{- include "library.container" $main | nindent 6 }}
        command: {{ concat (list "/windlass/windlass-pod" "run") (.exit | default list) (list "--") (.process.prefix | default list) .command | toJson }}
        env:
          {{- .process.env | nindent 10 }}
          {{- with .env }}{{ nindent 10 . }}{{ end }}
        volumeMounts:
          {{- .process.mounts | nindent 10 }}
          {{- include "library.mounts" $settings | nindent 10 }}
    volumes:
      {{- .process.volumes | nindent 6 }}
      {{- include "library.volumes" $settings | nindent 6 }}
{{- end }}
