{{- /*
What each service gets from the Cloud's own fields. cloud.ingress, cloud.database and cloud.queue take the root and a host name or
the block's path below spec.services.
*/}}
{{- $ceph := include "cloud.ceph" . | fromYaml }}
{{- $volume := pick .Values.AsMap "storageClassName" }}
keystone:
  api: {ingress: {{ include "cloud.ingress" (list . "keystone") }}}
  database: {{ include "cloud.database" (list . "keystone.database") }}

barbican:
  api: {ingress: {{ include "cloud.ingress" (list . "barbican") }}}
  database: {{ include "cloud.database" (list . "barbican.database") }}
  messageQueue: {{ include "cloud.queue" (list . "barbican.messageQueue") }}

glance:
  api: {ingress: {{ include "cloud.ingress" (list . "glance") }}}
  database: {{ include "cloud.database" (list . "glance.database") }}
  {{- $glance := kindIs "map" .Values.services.glance | ternary .Values.services.glance dict }}
  backends:
    {{- with $ceph.images }}
    ceph: {keyringUsername: {{ quote .user }}, keyringReference: {{ quote .secretName }}, keyringPoolname: {{ quote .pool }}, cephConfig: {{ toJson $ceph.config }}}
    {{- end }}
    {{- if or (and (kindIs "map" $glance.backends) (hasKey $glance.backends "file")) (not (or $ceph (hasKey $glance "backends"))) }}
    file: {{ merge (dict) $volume .Preset.imageVolume | toJson }}
    {{- end }}

neutron:
  api: {ingress: {{ include "cloud.ingress" (list . "neutron") }}}
  database: {{ include "cloud.database" (list . "neutron.database") }}
  messageQueue: {{ include "cloud.queue" (list . "neutron.messageQueue") }}
  {{- if hasKey .Values.services "nova" }}
  novaRef: {name: nova}
  {{- end }}
  setup:
    ovn:
      {{- $ovsdb := deepCopy $volume }}
      {{- with pick (.Values.backup | default dict) "schedule" "suspend" "warmKeepMax" "recipient" "targets" }}{{ $_ := set $ovsdb "backup" . }}{{ end }}
      northboundOVSDB: {{ toJson $ovsdb }}
      southboundOVSDB: {{ toJson $ovsdb }}
      {{- with .Values.externalNetwork }}
      controller:
        configTemplates:
          - nodeSelectors: [{matchLabels: {{ .nodeLabels | default dict | toJson }}}]
            bridgeConfig: [{bridgeName: br-public, uplinkDevice: {{ quote .uplinkDevice }}, openstackPhysicalNetwork: public}]
      {{- end }}

nova:
  api: {ingress: {{ include "cloud.ingress" (list . "nova") }}}
  placement: {ingress: {{ include "cloud.ingress" (list . "placement") }}}
  vnc: {ingress: {{ include "cloud.ingress" (list . "vnc") }}}
  database:
    {{- range list "api" "cell0" "cell1" "placement" }}
    {{ . }}: {{ include "cloud.database" (list $ (print "nova.database." .)) }}
    {{- end }}
  messageQueue:
    cell1: {{ include "cloud.queue" (list . "nova.messageQueue.cell1") }}
  {{- $volumes := and (hasKey .Values.services "cinder") $ceph.volumes }}
  {{- with $ceph.guests | default $volumes }}
  compute:
    configTemplates:
      - nodeSelectors: [{matchLabels: {}}]
        volumeBackends:
          ceph:
            enabled: true
            user: {{ quote .user }}
            keyringSecretName: {{ quote .secretName }}
            {{- if and $volumes (ne $volumes.user .user) }}
            furtherUsers: [{user: {{ quote $volumes.user }}, keyringSecretName: {{ quote $volumes.secretName }}}]
            {{- end }}
            {{- if $ceph.guests }}
            cephConfig: {{ toJson $ceph.config }}
        novaComputeConfig:
          libvirt: {images_type: rbd, images_rbd_pool: {{ quote .pool }}}
            {{- end }}
  {{- end }}

cinder:
  api: {ingress: {{ include "cloud.ingress" (list . "cinder") }}}
  database: {{ include "cloud.database" (list . "cinder.database") }}
  messageQueue: {{ include "cloud.queue" (list . "cinder.messageQueue") }}
  {{- with $ceph.volumes }}
  backends:
    ceph:
      rbd:
        keyringUsername: {{ quote .user }}
        keyringReference: {{ quote .secretName }}
        cephConfig: {{ toJson $ceph.config }}
        backendConfig: {rbd_pool: {{ quote .pool }}}
  {{- end }}

manila:
  api: {ingress: {{ include "cloud.ingress" (list . "manila") }}}
  database: {{ include "cloud.database" (list . "manila.database") }}
  messageQueue: {{ include "cloud.queue" (list . "manila.messageQueue") }}

octavia:
  api: {ingress: {{ include "cloud.ingress" (list . "octavia") }}}
  database: {{ include "cloud.database" (list . "octavia.database") }}
  messageQueue: {{ include "cloud.queue" (list . "octavia.messageQueue") }}

designate:
  api: {ingress: {{ include "cloud.ingress" (list . "designate") }}}
  database: {{ include "cloud.database" (list . "designate.database") }}
  messageQueue: {{ include "cloud.queue" (list . "designate.messageQueue") }}
  powerdns:
    database: {{ include "cloud.database" (list . "designate.powerdns.database") }}
  nsRecords: [{hostname: {{ printf "ns1.%s." .Values.domain | quote }}}]

heat:
  api: {ingress: {{ include "cloud.ingress" (list . "heat") }}}
  apiCfn: {ingress: {{ include "cloud.ingress" (list . "heat-cfn") }}}
  database: {{ include "cloud.database" (list . "heat.database") }}
  messageQueue: {{ include "cloud.queue" (list . "heat.messageQueue") }}

horizon:
  ingress: {{ include "cloud.ingress" (list . "horizon") }}

ironic:
  api: {ingress: {{ include "cloud.ingress" (list . "ironic") }}}
  database: {{ include "cloud.database" (list . "ironic.database") }}
  messageQueue: {{ include "cloud.queue" (list . "ironic.messageQueue") }}

gnocchi:
  api: {ingress: {{ include "cloud.ingress" (list . "gnocchi") }}}
  database: {{ include "cloud.database" (list . "gnocchi.database") }}
  {{- $gnocchi := kindIs "map" .Values.services.gnocchi | ternary .Values.services.gnocchi dict }}
  {{- $chosen := kindIs "map" $gnocchi.backends | ternary $gnocchi.backends dict | keys }}
  {{- if and $ceph (or (not $chosen) (has "ceph" $chosen)) }}
  {{- with $ceph.metrics }}
  backends:
    ceph: {keyringUsername: {{ quote .user }}, keyringReference: {{ quote .secretName }}, keyringPoolname: {{ quote .pool }}, cephConfig: {{ toJson $ceph.config }}}
  {{- end }}
  {{- else if or (not $chosen) (has "file" $chosen) }}
  backends:
    file: {{ merge (dict) $volume .Preset.measureVolume | toJson }}
  {{- end }}

ceilometer:
  messageQueue: {{ include "cloud.queue" (list . "ceilometer.messageQueue") }}

aodh:
  api: {ingress: {{ include "cloud.ingress" (list . "aodh") }}}
  database: {{ include "cloud.database" (list . "aodh.database") }}
  messageQueue: {{ include "cloud.queue" (list . "aodh.messageQueue") }}
