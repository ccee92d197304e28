{{- range $name, $backend := .Values.backends }}
{{- $driver := .rbd | default .generic }}
{{- $at := printf "spec.backends.%s.%s" $name (ternary "rbd" "generic" (hasKey . "rbd")) }}
{{- $volume := dict "name" $name "cluster" ((.volume).cluster | default false)
      "driver" ($driver.driver | default "cinder.volume.drivers.rbd.RBDDriver") }}
{{- with .rbd }}{{ $_ := set $volume "cephUser" .keyringUsername }}{{ end }}
---
{{ include "cinder.daemon" (dict "root" $ "binary" "volume" "instance" $name "settings" .volume "input" (dict "volume" $volume)
     "serves" (printf "spec.backends.%s=the volumes of %s" $name (include "cinder.host" (list $name . 0)))
     "client" .rbd "keyrings" (include "cinder.keyrings" (list .) | fromYaml)
     "further" (include "library.driverLayers" (list $at $name $driver) | fromYamlArray)) }}
{{- end }}
