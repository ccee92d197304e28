{{- $ovnImage := include "library.image" (list . "ovn") }}
podTemplates:
  neutron:
    service: neutron
    user: 10019
    jobImage: spec.api.image
    env: [{name: OS_NEUTRON_CONFIG_FILES, value: neutron.conf}]
  ovn:
    user: 10018
    jobImage: spec.setup.ovn.northd.image
    env: [{name: OVN_RUNDIR, value: /tmp}]

apis:
  neutron-api:
    component: api_deployment
    wave: 40
    settings: spec.api
    schedulingKeys: [any.yaook.cloud/api, network.yaook.cloud/neutron-api, network.yaook.cloud/neutron-any-service]
    port: 9696
    wsgi: {module: neutron.wsgi.api, flags: [--ini=/etc/windlass/uwsgi/uwsgi.ini]}
    ovn: true
    mountSecrets: [uwsgi]
    catalog: {name: neutron, type: network, description: Networking}

workers:
  neutron-northd:
    component: northd
    wave: 30
    annotations:
      {{- include "neutron.afterNodes" (list 45 (.Values.setup.ovn.northd.image | default $ovnImage)) | nindent 6 }}
    settings: spec.setup.ovn.northd
    schedulingKeys: [network.yaook.cloud/neutron-northd, network.yaook.cloud/neutron-any-service]
    podTemplate: ovn
    container: northd
    command:
      - ovn-northd
      - -vsyslog:off
      - --ovnnb-db=unix:/tmp/northbound.sock
      - --ovnsb-db=unix:/tmp/southbound.sock
      - --unixctl=/tmp/northd.ctl
      - --n-threads={{ int .Values.setup.ovn.northd.threads }}
    ovn: true
    requests: {cpu: 20m, memory: 64Mi}
    connectsTo: 6641
    terminationGracePeriodSeconds: 30
  # The nodes reach the southbound database only through this relay, which limits each node to OVN's role ovn-controller. The
  # members cannot do that, because one server has one set of CAs for all its clients.
  neutron-relay:
    component: ovn_relay
    wave: 30
    settings: spec.setup.ovn.southboundOVSDB.ovnRelay
    settingsDefaults: {{ include "neutron.relay" . }}
    schedulingKeys: [infra.yaook.cloud/ovsdb, infra.yaook.cloud/any]
    podTemplate: ovn
    container: ovn-relay
    command: [/windlass/windlass-pod, ovsdb-relay]
    ovn: true
    env: [{name: HOME, value: /tmp}]
    requests: {cpu: 10m, memory: 64Mi}
    probe: {exec: {command: [ovsdb-client, --timeout=5, wait, "unix:/tmp/db.sock", OVN_Southbound, connected]}}
    terminationGracePeriodSeconds: 30
    volumeMounts:
      - {name: config, mountPath: /etc/windlass/config}
      - {name: tls, mountPath: /etc/windlass/tls}
    volumes:
      - {name: config, secret: {secretName: neutron-relay-config, defaultMode: 0440}}
      - {name: tls, secret: {secretName: neutron-relay-tls, defaultMode: 0440}}
  # These two workers have the API's scheduling keys, because the nodes of existing clouds have no label for them.
  neutron-periodic-workers:
    component: periodic_workers
    wave: 40
    settings: spec.periodicWorkers
    schedulingKeys: [any.yaook.cloud/api, network.yaook.cloud/neutron-api, network.yaook.cloud/neutron-any-service]
    command: [neutron-periodic-workers, --config-file=/etc/neutron/neutron.conf]
    ovn: true
    probe: {exec: {command: [/windlass/windlass-pod, connected, "3306", "6641"]}}
    terminationGracePeriodSeconds: 30
  neutron-ovn-maintenance-worker:
    component: maintenance_worker
    wave: 40
    settings: spec.maintenanceWorker
    schedulingKeys: [any.yaook.cloud/api, network.yaook.cloud/neutron-api, network.yaook.cloud/neutron-any-service]
    command: [neutron-ovn-maintenance-worker, --config-file=/etc/neutron/neutron.conf]
    ovn: true
    probe: {exec: {command: [/windlass/windlass-pod, connected, "3306", "6641"]}}
    terminationGracePeriodSeconds: 30

objects:
  - apiVersion: v1
    kind: Service
    name: neutron-relay
    component: relay_service
    wave: 30
    selects: ovn_relay
    spec:
      ipFamilyPolicy: PreferDualStack
      ports: [{name: ovsdb, port: 6642}]
  # A node's pods wait for this ConfigMap, so none of them starts before the relay and the API's policy are in place.
  - apiVersion: v1
    kind: ConfigMap
    name: neutron-relay
    component: relay_address
    wave: 41
    data: {address: "neutron-relay.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}:6642"}

# The pods of each node are in charts/ovn-agent.
nodeSets:
  neutron-ovn-agent:
    kind: NeutronOVNAgent
    wave: 42
    settings: spec.setup.ovn.controller
    schedulingKeys: [network.yaook.cloud/neutron-ovn-agent, compute.yaook.cloud/hypervisor]
    inherit: [keystoneRef, novaRef, imagePullSecrets]
    spec:
      targetRelease: {{ include "library.release" . | quote }}
      # With the image in the spec, the NodeSet is not ready until every node runs it.
      images: {{ merge (dict .Images.ovn $ovnImage) (.Values.images | default dict) | toJson }}
      {{- /* Whoever sets Neutron's own options for the MTU gets no check. */}}
      {{- if or .Values.mtu (not (regexMatch "path_mtu|physnet_mtu|network_mtus" (toJson (list .Values.neutronConfig .Values.neutronML2Config)))) }}
      mtu: {{ .Values.mtu | default 1500 | int }}
      {{- end }}

monitors:
  neutron-ovn-agent: {component: ovn_controller_service_monitor, selects: ovn_controller, perNode: neutronovnagents, port: 16521, wave: 42}
