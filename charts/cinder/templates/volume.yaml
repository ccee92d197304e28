{{- range $name, $backend := .Values.backends }}
{{- $driver := .rbd | default .generic }}
{{- $at := printf "spec.backends.%s.%s" $name (ternary "rbd" "generic" (hasKey . "rbd")) }}
{{- $volume := dict "name" $name "cluster" ((.volume).cluster | default false)
      "driver" ($driver.driver | default "cinder.volume.drivers.rbd.RBDDriver") }}
{{- with .rbd }}{{ $_ := set $volume "cephUser" .keyringUsername }}{{ end }}
{{- $secrets := list }}
{{- range $driver.backendSecrets }}
  {{- $items := list }}
  {{- range .items }}{{ $items = append $items (dict "key" .key "path" (printf "/%s/%s" $name .option)) }}{{ end }}
  {{- $secrets = append $secrets (dict "secretName" .secretName "items" $items) }}
{{- end }}
---
{{ include "cinder.daemon" (dict "root" $ "binary" "volume" "instance" $name "settings" .volume "input" (dict "volume" $volume)
     "serves" (printf "spec.backends.%s=the volumes of %s" $name (include "cinder.host" (list $name . 0)))
     "client" .rbd "keyrings" (include "cinder.keyrings" (list .) | fromYaml)
     "further" (list (dict
       "user" (dict "path" (print $at ".backendConfig") "section" $name "options" $driver.backendConfig)
       "secrets" (dict "path" (print $at ".backendSecrets") "items" $secrets)))) }}
{{- end }}
