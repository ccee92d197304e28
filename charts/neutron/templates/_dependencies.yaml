databases:
  neutron: {settings: spec.database}
messageQueue: {settings: spec.messageQueue}
notifications: {}
memcached: {settings: spec.memcached}
keystoneUsers:
  neutron: {neededWave: 29}
trustBundles:
  neutron-ca-certificates: {}

objects:
  {{- range $schema := list "northbound" "southbound" }}
  {{- $block := get $.Values.setup.ovn (print $schema "OVSDB") }}
  {{- $image := $block.image | default (include "library.image" (list $ "ovn")) }}
  - apiVersion: infra.yaook.cloud/v1
    kind: OVSDBService
    name: neutron-{{ $schema }}
    component: {{ $schema }}_ovsdb
    settings: spec.setup.ovn.{{ $schema }}OVSDB
    annotations:
      {{- include "neutron.afterNodes" (list 44 $image) | nindent 6 }}
    inherit: [images, imagePullSecrets, serviceMonitor]
    omit: [ovnRelay]
    spec:
      image: {{ quote $image }}
      dbSchema: {{ $schema }}
  {{- end }}
