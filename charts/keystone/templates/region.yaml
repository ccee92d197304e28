{{- if .Values.region.parent }}
# The bootstrap Job makes the region and Keystone's own endpoints, but cannot give a region a parent.
apiVersion: yaook.cloud/v1
kind: KeystoneEndpoint
{{ include "library.metadata" (dict "root" . "name" (printf "%s-region" (include "library.name" .)) "component" "keystone_region" "wave" 70) }}
spec:
  keystoneRef: {name: {{ include "library.name" . | quote }}}
  region:
    {{- toYaml .Values.region | nindent 4 }}
  servicename: keystone
  servicetype: identity
{{- end }}
