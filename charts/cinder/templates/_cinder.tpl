{{/* How Cinder's programs run. Takes root, and optionally config: another Secret than cinder-config. */}}
{{- define "cinder.process" -}}
{{ include "library.process" (merge (dict "id" 10009) .) }}
{{- end }}

{{/*
What an upgrade does to a workload: it stops it, or else restarts it a second time, since a service reads only at its
start which versions the others speak. Takes a list of the root and the wave of that restart.
*/}}
{{- define "cinder.upgrade" -}}
restart-wave: {{ index . 1 }}
{{- if include "library.skipsRelease" (index . 0) }}
stop-wave: 16
{{- end }}
{{- end }}

{{/* The host to which Cinder binds the volumes of a back end's pod. Takes a list of its name, its block and the pod's number. */}}
{{- define "cinder.host" -}}
{{- $backend := index . 1 }}
{{- (($backend.rbd | default $backend.generic).backendConfig).backend_host | default (printf "cinder-volume-%s-%d" (first .) (last .)) }}@{{ first . }}
{{- end }}

{{/* The keys of all RBD back ends given, by the file in which os-brick looks for them. Takes a list of back ends. */}}
{{- define "cinder.keyrings" -}}
{{- range . }}
{{- with .rbd }}
{{ printf "%v.client.%s.keyring" ((.backendConfig).rbd_cluster_name | default "ceph") .keyringUsername | quote }}: {{ toJson (pick . "keyringReference" "keyringUsername") }}
{{- end }}
{{- end }}
{{- end }}

{{/*
A volume or backup service, with config of its own. Takes root, binary, instance, settings (a #CinderDaemon block), input
and further (as library.config does), client and keyrings (as library.cephConfig does), and optionally serves.
*/}}
{{- define "cinder.daemon" -}}
{{- $name := printf "cinder-%s-%s" .binary .instance }}
{{- /* values.yaml cannot hold the defaults of a map's entries. */}}
{{- $settings := dict "replicas" 1 "terminationGracePeriod" 600 "privileged" false "scheduleRuleWhenUnsatisfiable" "ScheduleAnyway" }}
{{- range $field, $value := .settings }}{{ $_ := set $settings $field $value }}{{ end }}
{{- $grace := int $settings.terminationGracePeriod }}
{{- $process := include "cinder.process" (dict "root" .root "config" (printf "%s-config" $name)) | fromYaml }}
{{- include "library.config" (dict "root" .root "name" (printf "%s-config" $name) "further" .further "input" (merge (dict
      "backends" (keys .root.Values.backends | sortAlpha) "daemon" (dict "privileged" $settings.privileged "grace" $grace)) .input)) }}
---
{{- if or .client .keyrings }}
{{- $ceph := dict "root" .root "process" $process "name" (printf "%s-ceph" $name) "client" .client "keyrings" .keyrings }}
{{- $process = include "library.cephProcess" $ceph | fromYaml }}
{{ include "library.cephConfig" $ceph }}
---
{{- end }}
{{- /* A rolling upgrade has its order. Otherwise these come last, so that storage that is down holds back nothing else. */}}
{{- $rolling := not (or (include "library.skipsRelease" .root)
      (has (include "library.installedRelease" .root) (list "" (include "library.release" .root)))) }}
{{- $step := ternary 0 1 (eq .binary "volume") }}
{{ include "library.worker" (dict
     "root" .root "process" $process "name" $name "component" (printf "%s_deployment" .binary) "instance" .instance
     "container" (printf "cinder-%s" .binary) "command" (list (printf "cinder-%s" .binary)) "settings" $settings
     "keys" (printf "block-storage.yaook.cloud/cinder-%s,block-storage.yaook.cloud/cinder-any-service" .binary)
     "wave" (ternary (add 36 $step) 42 $rolling)
     "asks" (merge (pick . "serves") (include "cinder.upgrade" (list .root (add 46 $step)) | fromYaml))
     "stateful" true "grace" $grace "privileged" $settings.privileged "memory" "320Mi"
     "mounts" "- {name: sudo, mountPath: /usr/local/sbin/sudo, subPath: sudo}"
     "volumes" "- {name: sudo, secret: {secretName: cinder-sudo, defaultMode: 0550}}") }}
{{- end }}
