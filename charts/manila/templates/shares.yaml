{{- range $name, $backend := .Values.backends }}
{{- $pod := print "manila-share-" $name }}
{{- $at := print "spec.backends." $name }}
{{- /* values.yaml cannot hold the defaults of a map's entries. */}}
{{- $settings := dict "replicas" 1 "scheduleRuleWhenUnsatisfiable" "ScheduleAnyway" }}
{{- range $field, $value := .share }}{{ $_ := set $settings $field $value }}{{ end }}
---
{{ include "library.config" (dict "root" $ "name" (print $pod "-config")
     "input" (dict "backends" (keys $.Values.backends | sortAlpha) "share" (dict "name" $name "driver" .driver))
     "further" (include "library.driverLayers" (list $at $name .) | fromYamlArray)) }}
---
{{- /* A StatefulSet never runs two at once. It comes last, so that storage that is down holds back nothing else. */}}
{{ include "library.worker" (dict
     "root" $ "name" $pod "component" "share" "instance" $name "container" "manila-share" "command" (list "manila-share")
     "process" (include "library.process" (dict "root" $ "id" 10015 "config" (print $pod "-config")) | fromYaml)
     "keys" "shared-file-system.yaook.cloud/manila-share,shared-file-system.yaook.cloud/manila-any-service"
     "settings" $settings "stateful" true "wave" 42 "memory" "256Mi"
     "asks" (dict "stop-wave" 16 "serves" (printf "%s=the shares of the back end %s" $at $name))) }}
{{- end }}
