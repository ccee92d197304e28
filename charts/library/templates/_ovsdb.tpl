{{/* The port of an OVN database's clients. Raft's is that + 2. Takes northbound or southbound. */}}
{{- define "library.ovsdbPort" -}}
{{ if eq . "northbound" }}6641{{ else }}6642{{ end }}
{{- end }}

{{/*
A process (see library.job) that finds Neutron's OVN databases at unix:/tmp/northbound.sock and unix:/tmp/southbound.sock.
Takes root and process, and schemas for one that needs only some. It gets the leaders, or with frontend any member or a
relay.
*/}}
{{- define "library.ovnProcess" -}}
{{- $tunnel := list "/windlass/windlass-pod" "ovsdb-tunnel" }}
{{- if not .frontend }}{{ $tunnel = append $tunnel "--leader" }}{{ end }}
{{- $mounts := .process.mounts | default "" }}
{{- $volumes := .process.volumes | default "" }}
{{- range .schemas | default (list "northbound" "southbound") }}
{{- $name := printf "neutron-%s-ovsdb" . }}
{{- $tunnel = append $tunnel (printf "--route=%s=%s%s.%s.svc.%s:%s" . $name (ternary "" "-frontend" (empty $.frontend))
      $.root.Release.Namespace (include "library.clusterDomain" $.root) (include "library.ovsdbPort" .)) }}
{{- $mounts = printf "%s\n- {name: %s, mountPath: /etc/windlass/%s}" $mounts . . }}
{{- $volumes = print $volumes "\n" (include "library.secretVolume" (list . (print $name "-client"))) }}
{{- end }}
{{- merge (dict "prefix" (concat (.process.prefix | default list) $tunnel (list "--")) "mounts" (trim $mounts) "volumes" (trim $volumes)) .process | toYaml }}
{{- end }}

{{/* An #OVNRelay block with its defaults, which values.yaml cannot hold for an optional block. */}}
{{- define "library.ovnRelay" -}}
{{ merge (dict) . (dict "replicas" 3 "inactivityProbeMs" 60000 "remoteInactivityProbeMs" 60000 "scheduleRuleWhenUnsatisfiable" "ScheduleAnyway") | toYaml }}
{{- end }}
