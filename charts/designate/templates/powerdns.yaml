{{- /* Nothing in these pods follows Designate's release, so they answer throughout an upgrade. */}}
{{- define "designate.powerdnsProcess" -}}
image: powerdns
override: {{ .Values.powerdns.image | default "" | quote }}
id: 10013
jobKeys: operator.yaook.cloud/designate,operator.yaook.cloud/any
env: |-
  - {name: HOME, value: /tmp}
mounts: |-
  - {name: config, mountPath: /etc/windlass/powerdns}
  - {name: config, mountPath: /etc/my.cnf, subPath: my.cnf}
  - {name: trust, mountPath: /etc/windlass/trust}
volumes: |-
  {{- include "library.secretVolume" (list "config" "designate-powerdns-config") | nindent 2 }}
  - {name: trust, configMap: {name: designate-powerdns-ca-certificates}}
{{- end }}
{{- $settings := .Values.powerdns }}
{{- $process := include "designate.powerdnsProcess" . | fromYaml }}
{{- $server := include "designate.powerdnsDatabase" (list . "library.databaseService") }}
{{ include "designate.powerdnsDatabase" (list . "library.database") }}
---
{{ include "designate.powerdnsDatabase" (list . "library.upgradeBackup") }}
---
{{ include "library.trustBundle" (dict "root" . "name" "designate-powerdns-ca-certificates"
     "secrets" (list (print $server "-db-tls") "designate-mdns-tls")) }}
---
{{ include "library.secret" (dict "root" . "name" (include "designate.apiKeySecret" .) "component" "powerdns_api_key"
     "asks" (dict "password" "password")) }}
---
{{ include "designate.textFiles" (dict "root" . "name" "designate-powerdns-config" "files" (list "pdns.conf" "my.cnf")) }}
---
{{ include "library.job" (dict "root" . "process" $process "name" "designate-powerdns-db-sync" "wave" 20 "transition" "change" "inputs" $server
     "command" (list "mariadb" "--abort-source-on-error" "--execute=source /usr/local/share/powerdns-schema.sql")) }}
---
{{- $pod := dict "root" . "name" "designate-powerdns" "service" "designate-powerdns-control" "component" "powerdns" "settings" $settings "wave" 30
      "port" 5353 "apiPort" 8080 "from" $settings.subnetCidr }}
{{ include "designate.proxy" $pod }}
---
{{- $tunnel := include "designate.tunnel" (dict "root" . "port" 5354 "service" "designate-mdns" "certificate" "/etc/windlass/tls") }}
{{ include "library.worker" (merge (dict
     "container" "powerdns" "process" $process "memory" "96Mi" "grace" 30 "mounts" "- {name: tls, mountPath: /etc/windlass/tls}"
     "keys" "designate.yaook.cloud/powerdns,any.yaook.cloud/api,designate.yaook.cloud/designate-any-service"
     "command" (concat (fromYamlArray $tunnel) (list "pdns_server" "--config-dir=/etc/windlass/powerdns")))
     (include "designate.behindProxy" $pod | fromYaml) $pod) }}
---
apiVersion: v1
kind: Service
{{ include "library.metadata" (dict "root" . "name" "designate-powerdns" "component" "powerdns_service" "wave" 30
     "annotations" $settings.service.annotations) }}
spec:
  type: {{ $settings.service.type }}
  {{- if and $settings.loadBalancerIP (eq $settings.service.type "LoadBalancer") }}
  loadBalancerIP: {{ quote $settings.loadBalancerIP }}
  {{- end }}
  ipFamilyPolicy: PreferDualStack
  selector:
    {{- include "library.labels" $pod | nindent 4 }}
  ports:
    - {name: dns-udp, protocol: UDP, port: 53, targetPort: 5353}
    - {name: dns-tcp, protocol: TCP, port: 53, targetPort: 5353}
