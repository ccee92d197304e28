{{- if hasKey .Values "ovnRelay" }}
{{- $name := include "ovsdb.name" . }}
{{- $port := include "library.ovsdbPort" .Values.dbSchema }}
{{- $relay := include "library.ovnRelay" .Values.ovnRelay | fromYaml }}
{{- $schema := print "OVN_" (title .Values.dbSchema) }}
{{ include "ovsdb.config" (dict "root" . "name" (print $name "-relay-config") "probe" $relay.inactivityProbeMs "database" $schema
     "model" (dict "service-model" "relay" "source" (dict "unix:/tmp/client.sock" (dict "inactivity-probe" (int $relay.remoteInactivityProbeMs))))) }}
---
{{- $volumes := list (include "library.secretVolume" (list "config" (print $name "-relay-config"))) }}
{{- $mounts := list "- {name: config, mountPath: /etc/windlass/config}" }}
{{- range list "tls" "client" }}
{{- $volumes = append $volumes (include "library.secretVolume" (list . (printf "%s-%s" $name .))) }}
{{- $mounts = append $mounts (printf "- {name: %s, mountPath: /etc/windlass/%s}" . .) }}
{{- end }}
{{ include "library.worker" (dict "root" . "name" (print $name "-relay") "container" "ovn-relay" "component" "ovn_relay" "wave" 20
     "settings" $relay "keys" "infra.yaook.cloud/ovsdb,infra.yaook.cloud/any" "memory" "64Mi" "grace" 30
     "process" (dict "image" "ovn" "id" 10018 "prefix" (include "ovsdb.tunnel" . | fromYamlArray)
       "env" "- {name: HOME, value: /tmp}" "mounts" (join "\n" $mounts) "volumes" (join "\n" $volumes))
     "probe" (dict "exec" (dict "command" (list "ovsdb-client" "--timeout=5" "wait" "unix:/tmp/db.sock" $schema "connected")))
     "command" (list "/windlass/windlass-pod" "ovsdb-relay")) }}
{{- end }}
