{{/*
A driver's options as further layers of library.config. Takes a list of the block's path in the spec, the name of the
section, and the block (a #DriverOptions).
*/}}
{{- define "library.driverLayers" -}}
{{- $section := index . 1 }}
{{- $driver := last . }}
{{- $secrets := list }}
{{- range $driver.backendSecrets }}
  {{- $items := list }}
  {{- range .items }}{{ $items = append $items (dict "key" .key "path" (printf "/%s/%s" $section .option)) }}{{ end }}
  {{- $secrets = append $secrets (dict "secretName" .secretName "items" $items) }}
{{- end }}
{{- list (dict
      "user" (dict "path" (print (first .) ".backendConfig") "section" $section "options" $driver.backendConfig)
      "secrets" (dict "path" (print (first .) ".backendSecrets") "items" $secrets)) | toYaml }}
{{- end }}
