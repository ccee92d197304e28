{{/*
The parts that the pods of apis, workers, jobs and cronJobs share. Every template here takes such an entry.

The order of the variables, mounts and volumes is part of a pod's spec, so another order would restart every pod.
*/}}

{{/* Adds template (the entry of podTemplates), user, and main (the arguments of library.container) to the entry. */}}
{{- define "library.usePodTemplate" -}}
{{- $name := .podTemplate | default .root.Chart.Name }}
{{- $template := get (.root.Description.podTemplates | default dict) $name }}
{{- if not $template }}{{ fail (printf "%s: podTemplates has no entry %s" .name $name) }}{{ end }}
{{- $main := dict "root" .root "name" .container "image" ($template.image | default $name) "override" .settings.image
      "requests" .requests "resources" .settings.resources "privileged" .privileged }}
{{- include "library.setDefaults" (list . (dict "template" $template "user" $template.user "main" $main)) }}
{{- end }}

{{/* Adds the Secret with sitecustomize.py to the description, if a pod template mounts that Secret. Takes the root. */}}
{{- define "library.addTCPTimeouts" -}}
{{- $mounted := false }}
{{- range .Description.podTemplates }}{{ $mounted = or $mounted .service .tcpTimeouts }}{{ end }}
{{- if $mounted }}
  {{- $file := dict "name" "sitecustomize.py" "text" (.Subcharts.library.Files.Get "files/tcp_timeouts.py") }}
  {{- include "library.addEntry" (list . "configs" (print .Chart.Name "-python") (dict "component" "script" "files" (list $file))) }}
{{- end }}
{{- end }}

{{/* The entry's command, after the tunnels and checks that it runs under. */}}
{{- define "library.command" -}}
{{- if and .template.service (not .template.withoutAPI) }}{{ include "library.items" .root.Dependencies.memcached.tunnel }}{{ end }}
{{- include "library.items" .template.commandPrefix }}
{{- if .ceph }}
{{- with (get .root.Description.cephConfigs .ceph).client }}
{{- include "library.items" (list "python3" "/etc/ceph/reach.py" .user) }}
{{- end }}
{{- end }}
{{- if .ovn }}
{{ include "library.ovnTunnel" .root }}
{{- end }}
{{- include "library.items" .command }}
{{- end }}

{{- define "library.env" -}}
{{- with .template.service }}
- {name: HOME, value: /tmp}
- {name: USER, value: {{ . }}}
- {name: SSL_CERT_FILE, value: /etc/windlass/trust/ca-bundle.crt}
- {name: REQUESTS_CA_BUNDLE, value: /etc/windlass/trust/ca-bundle.crt}
{{- end }}
{{- if or .template.service .template.tcpTimeouts }}
- {name: PYTHONPATH, value: /etc/windlass/python}
{{- end }}
{{- include "library.items" .template.env }}
{{- include "library.items" .env }}
{{- end }}

{{/* The mounts that the chart describes. */}}
{{- define "library.describedMounts" -}}
{{- with .template.service }}
{{- $file := $.template.configFile | default (print . ".conf") }}
- {name: config, mountPath: /etc/{{ . }}/{{ $file }}, subPath: {{ $file }}}
{{- if not $.template.withoutAPI }}
- {name: config, mountPath: /etc/{{ . }}/policy.yaml, subPath: policy.yaml}
{{- end }}
- {name: state, mountPath: /var/lib/{{ . }}}
- {name: trust, mountPath: /etc/windlass/trust}
{{- if not $.template.withoutAPI }}
- {name: cache-tls, mountPath: /etc/windlass/cache-tls}
{{- end }}
{{- end }}
{{- if or .template.service .template.tcpTimeouts }}
- {name: python, mountPath: /etc/windlass/python}
{{- end }}
{{- include "library.items" .template.volumeMounts }}
{{- if .ceph }}
- {name: ceph, mountPath: /etc/ceph}
{{- end }}
{{- if .ovn }}
- {name: northbound, mountPath: /etc/windlass/northbound}
- {name: southbound, mountPath: /etc/windlass/southbound}
{{- end }}
{{- range .mountSecrets }}
- {name: {{ . }}, mountPath: /etc/windlass/{{ . }}}
{{- end }}
{{- include "library.items" .volumeMounts }}
{{- end }}

{{/* All mounts of the main container. */}}
{{- define "library.mounts" -}}
{{ include "library.describedMounts" . }}
{{ include "library.installedMounts" . }}
{{- include "library.extraMounts" .settings }}
{{- end }}

{{- define "library.volumes" -}}
{{- with .template.service }}
- {name: config, secret: {secretName: {{ $.config | default (print . "-config") }}, defaultMode: 0440}}
{{- if not $.template.withoutAPI }}
- {{ toJson $.root.Dependencies.memcached.volume }}
{{- end }}
- {name: state, emptyDir: {}}
- {name: trust, configMap: {name: {{ $.root.Chart.Name }}-ca-certificates}}
{{- end }}
{{- if or .template.service .template.tcpTimeouts }}
- {name: python, secret: {secretName: {{ .root.Chart.Name }}-python, defaultMode: 0440}}
{{- end }}
{{- include "library.items" .template.volumes }}
{{- with .ceph }}
- {name: ceph, secret: {secretName: {{ . }}, defaultMode: 0440}}
{{- end }}
{{- if .ovn }}
- {name: northbound, secret: {secretName: neutron-northbound-ovsdb-client, defaultMode: 0440}}
- {name: southbound, secret: {secretName: neutron-southbound-ovsdb-client, defaultMode: 0440}}
{{- end }}
{{- range .mountSecrets }}
- {name: {{ . }}, secret: {secretName: {{ $.root.Chart.Name }}-{{ . }}, defaultMode: 0440}}
{{- end }}
{{- include "library.items" .volumes }}
{{ include "library.installedVolumes" . }}
{{- include "library.extraVolumes" .settings }}
{{- end }}

{{/* The entry's sidecars. */}}
{{- define "library.sidecars" -}}
{{- range .sidecars }}
  {{- if .likeMain }}
    {{- $shared := pick $ "root" "template" "ovn" }}
    {{- $_ := set . "env" (concat (include "library.env" $shared | fromYamlArray) (.env | default list)) }}
    {{- $_ = set . "volumeMounts" (concat (include "library.describedMounts" $shared | fromYamlArray) (.volumeMounts | default list)) }}
    {{- include "library.setDefaults" (list . (pick $.main "image" "override")) }}
  {{- end }}
  {{- include "library.setDefaults" (list . (dict "root" $.root "resources" $.settings.resources)) }}
{{ include "library.describedContainer" . }}
{{- end }}
{{- end }}
