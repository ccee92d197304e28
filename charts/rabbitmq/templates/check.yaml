{{- $job := dict "root" . "name" (printf "%s-release-check" (include "library.name" .)) "component" "release_check" "wave" 5 }}
{{- $main := dict "root" . "name" "release-check" "image" "rabbitmq" "override" .Values.image
      "cpu" "100m" "memory" "128Mi" "resources" .Values.resources }}
{{- $release := include "library.release" . }}
# No broker stops for an image that cannot be pulled, or that holds another release than the ledger would record.
apiVersion: batch/v1
kind: Job
{{ include "library.metadata" (merge (dict "asks" (dict "transition" "change"
     "inputs" (list $release (.Values.image | default (include "library.image" (dict "root" . "name" "rabbitmq"))) | toJson | sha256sum)
     "scheduling-keys" "infra.yaook.cloud/mq,infra.yaook.cloud/any")) $job) }}
spec:
  backoffLimit: 0
  template:
    {{- include "library.pod" (merge (dict "container" $main.name "id" 10006
          "settings" (omit .Values.AsMap "scheduleRuleWhenUnsatisfiable")) $job) | nindent 4 }}
      restartPolicy: Never
      initContainers:
        {{- include "library.installer" $main | nindent 8 }}
      containers:
        {{- include "library.container" $main | nindent 8 }}
          command: [/windlass/windlass-pod, rabbitmq-release, {{ quote $release }}]
          env:
            - {name: HOME, value: /tmp}
          volumeMounts:
            {{- include "library.mounts" .Values | nindent 12 }}
      volumes:
        {{- include "library.volumes" .Values | nindent 8 }}
