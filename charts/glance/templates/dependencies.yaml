{{ include "library.dependencies" . }}
---
{{- $input := dict "file" (hasKey .Values.backends "file")
      "defaultStore" (((.Values.glanceConfig).glance_store).default_store | default "" | toString) }}
{{- with .Values.backends.ceph }}
{{- $_ := set $input "ceph" (dict "user" .keyringUsername "pool" .keyringPoolname) }}
{{ include "library.cephConfig" (dict "root" $ "name" "glance-ceph" "client" .) }}
---
{{- end }}
{{ include "library.config" (dict "root" . "file" "glance-api.conf" "input" $input) }}
{{- if $input.file }}
{{- /* values.yaml cannot hold the defaults of an optional block. */}}
{{- $file := merge (dict) .Values.backends.file (dict "storageSize" "8Gi" "accessMode" "ReadWriteMany") }}
---
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "library.metadata" (dict "root" . "name" (printf "%s-images" (include "library.name" .)) "component" "images"
     "asks" (dict "claim" "spec.backends.file")) }}
spec:
  accessModes: [{{ $file.accessMode }}]
  {{- with $file.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ toJson $file.storageSize }}
{{- end }}
