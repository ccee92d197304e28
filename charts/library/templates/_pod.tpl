{{/*
A pod template up to its containers, which the caller appends at an indent of 2. Takes root, component, container (the main
container's name), user and settings (a #Pod block of the spec). Optionally takes groups, spread (to spread the replicas over
the nodes), sameNode and privileged. The accounts hook creates the ServiceAccount of privileged pods.
*/}}
{{- define "library.pod" -}}
metadata:
  labels:
    {{- include "library.labels" . | nindent 4 }}
    app.kubernetes.io/name: {{ .root.Chart.Name }}
    app.kubernetes.io/instance: {{ include "library.name" .root | quote }}
    app.kubernetes.io/component: {{ .component }}
    app.kubernetes.io/part-of: openstack
    app.kubernetes.io/managed-by: windlass
    {{- if .ovn }}
    windlass.dev/ovn-client: "true"
    {{- end }}
    {{- if .sameNode }}
    windlass.dev/same-node: "true"
    {{- end }}
  annotations:
    kubectl.kubernetes.io/default-container: {{ .container }}
spec:
  {{- if .privileged }}
  serviceAccountName: windlass-privileged
  {{- end }}
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: {{ dig "securityContext" "runAsUser" .user .settings | int64 }}
    runAsGroup: {{ dig "securityContext" "runAsGroup" .user .settings | int64 }}
    fsGroup: {{ dig "securityContext" "fsGroup" .user .settings | int64 }}
    {{- with .groups }}
    supplementalGroups: {{ toJson . }}
    {{- end }}
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile:
      type: RuntimeDefault
  {{- with .root.Values.imagePullSecrets }}
  imagePullSecrets:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .settings.priorityClassName | default .priorityClassName }}
  priorityClassName: {{ quote . }}
  {{- end }}
  {{- with .settings.tolerations }}
  tolerations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- if .sameNode }}
  {{- $pods := include "library.ownPods" (list .root "") | fromJson }}
  {{- $_ := set $pods.matchLabels "windlass.dev/same-node" "true" }}
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {{ toJson $pods }}}
  {{- end }}
  {{- if .spread }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: {{ .settings.scheduleRuleWhenUnsatisfiable | default "ScheduleAnyway" }}
      matchLabelKeys: [pod-template-hash]
      labelSelector:
        matchLabels:
          {{- include "library.labels" . | nindent 10 }}
  {{- end }}
{{- end }}

{{/*
The start of a container's list item. Takes root, name, image (a shipped image's name), requests (the default) and resources
(the spec's map by container). Optionally takes override (an image reference) and privileged, which runs as root or as user.
*/}}
{{- define "library.container" -}}
- name: {{ .name }}
  image: {{ .override | default (include "library.image" (list .root .image)) | quote }}
  imagePullPolicy: IfNotPresent
  terminationMessagePolicy: FallbackToLogsOnError
  resources:
    {{- dig .name (pick . "requests") (.resources | default dict) | toYaml | nindent 4 }}
  securityContext:
    {{- if .privileged }}
    privileged: true
    runAsNonRoot: false
    runAsUser: {{ int .user }}
    {{- else }}
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities:
      drop: [ALL]
    {{- end }}
{{- end }}

{{/*
An init container that copies windlass-pod into a volume, for containers of other images. It has the main container's
resources, which costs the pod nothing and keeps its QoS class. Takes the arguments of the main container.
*/}}
{{- define "library.installer" -}}
{{- $resources := dict }}
{{- if hasKey (.resources | default dict) .name }}{{ $resources = dict "windlass-pod" (get .resources .name) }}{{ end }}
{{- include "library.container" (dict "root" .root "name" "windlass-pod" "image" "windlass-pod" "requests" .requests "resources" $resources) }}
  args: [install, /windlass/windlass-pod]
  volumeMounts:
    - {name: windlass, mountPath: /windlass}
{{- end }}

{{/* What a container mounts to run the installed windlass-pod. */}}
{{- define "library.installedMounts" -}}
- {name: windlass, mountPath: /windlass, readOnly: true}
- {name: tmp, mountPath: /tmp}
{{- end }}

{{- define "library.installedVolumes" -}}
- {name: windlass, emptyDir: {}}
- {name: tmp, emptyDir: {}}
{{- end }}

{{/* The main container's mounts of the user's extraVolumes. Takes the settings. */}}
{{- define "library.extraMounts" -}}
{{- range .extraVolumes }}
- {{ set (pick . "mountPath" "readOnly") "name" (printf "extra-%s" .name) | toJson }}
{{- end }}
{{- end }}

{{- define "library.extraVolumes" -}}
{{- range .extraVolumes }}
- {{ set (pick . "secret" "configMap" "emptyDir" "persistentVolumeClaim") "name" (printf "extra-%s" .name) | toJson }}
{{- end }}
{{- end }}
