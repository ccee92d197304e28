podTemplates:
  nova: {service: nova, user: 10016, jobImage: spec.api.image}
  placement: {service: placement, user: 10017, jobImage: spec.placement.image}

# A Nova program checks once, when it starts, which RPC versions the hypervisors speak. So after the hypervisors, an upgrade
# restarts the programs that call them, each in its restart-wave.
apis:
  placement:
    component: placement_api
    wave: 30
    settings: spec.placement
    schedulingKeys: [any.yaook.cloud/api, compute.yaook.cloud/placement, compute.yaook.cloud/nova-any-service]
    podTemplate: placement
    port: 8778
    healthPath: /
    wsgi: {module: placement.wsgi.api}
    catalog: {name: placement, type: placement, description: Placement}
  nova-api:
    component: nova_api
    wave: 40
    annotations: {windlass.dev/restart-wave: "46"}
    settings: spec.api
    schedulingKeys: [any.yaook.cloud/api, compute.yaook.cloud/nova-api, compute.yaook.cloud/nova-any-service]
    port: 8774
    healthPath: /
    wsgi: {module: nova.wsgi.osapi_compute}
    # With one host name for all pods, Nova keeps one service record for them.
    env: [{name: OS_DEFAULT__HOST, value: nova-api}]
    catalog: {name: nova, type: compute, path: /v2.1, description: Compute}
  nova-metadata:
    component: nova_metadata
    wave: 40
    settings: spec.metadata
    schedulingKeys: [any.yaook.cloud/api, compute.yaook.cloud/nova-metadata, compute.yaook.cloud/nova-any-service]
    port: 8775
    healthPath: /
    wsgi: {module: metadata_app, flags: [--pythonpath=/etc/windlass/metadata-app]}
    mountSecrets: [metadata-app]
    volumeMounts: [{name: metadata-secret, mountPath: /etc/windlass/metadata-secret}]
    volumes: [{name: metadata-secret, secret: {secretName: {{ include "library.name" . }}-metadata-secret, defaultMode: 0440}}]
    env: [{name: OS_DEFAULT__HOST, value: nova-metadata}]
  nova-novncproxy:
    component: vnc
    wave: 40
    annotations: {windlass.dev/restart-wave: "46"}
    settings: spec.vnc
    schedulingKeys: [any.yaook.cloud/api, compute.yaook.cloud/vnc, compute.yaook.cloud/nova-any-service]
    serviceName: vnc
    # The library serves the ingress on the port + 1, and the routes of existing clouds expect 6080.
    port: 6079
    healthPath: /vnc_lite.html
    command: [python3, -c, {{ .Files.Get "files/novncproxy.py" | quote }}]
    requests: {cpu: 20m, memory: 192Mi}
    mountSecrets: [vnc]

workers:
  nova-conductor:
    kind: StatefulSet
    component: nova_conductor_sfs
    wave: 35
    annotations: {windlass.dev/restart-wave: "45"}
    settings: spec.conductor
    schedulingKeys: [compute.yaook.cloud/nova-conductor, compute.yaook.cloud/nova-any-service]
    command: [nova-conductor]
    requests: {cpu: 20m, memory: 320Mi}
    terminationGracePeriodSeconds: 200
  nova-scheduler:
    kind: StatefulSet
    component: nova_scheduler_sfs
    wave: 36
    annotations: {windlass.dev/restart-wave: "45"}
    settings: spec.scheduler
    schedulingKeys: [compute.yaook.cloud/nova-scheduler, compute.yaook.cloud/nova-any-service]
    command: [nova-scheduler]
    requests: {cpu: 20m, memory: 320Mi}
    terminationGracePeriodSeconds: 200
  # This worker adds new hypervisors to the cell. The spec has no block for it, so it uses the scheduler's.
  nova-host-discovery:
    component: host_discovery
    wave: 36
    settings: spec.scheduler
    replicas: 1
    schedulingKeys: [compute.yaook.cloud/nova-scheduler, compute.yaook.cloud/nova-any-service]
    command: [python3, /etc/windlass/chores/nova_chores.py, map-hosts]
    mountSecrets: [chores]
    # Ready once it has a connection to the database.
    connectsTo: 3306
    terminationGracePeriodSeconds: 10

# The pods of each hypervisor are in charts/nova-compute.
nodeSets:
  nova-compute:
    kind: NovaComputeNode
    # nova-compute needs Open vSwitch on its node.
    requires: NeutronOVNAgent
    wave: 42
    settings: spec.compute
    schedulingKeys: [compute.yaook.cloud/hypervisor]
    maxParallelMigrations: {{ int .Values.eviction.maxParallelMigrations }}
    fencing: {{ pick .Values.eviction "bmcs" "manager" "rebuildLocalDisks" | toJson }}
    inherit: [keystoneRef, images, imagePullSecrets]
    spec:
      targetRelease: {{ include "library.release" . | quote }}
      region: {name: {{ quote .Values.region.name }}}
      {{- with ((.Values.novaConfig).workarounds).disable_compute_service_check_for_ffu }}
      # Without this, the first upgraded nova-compute refuses to start beside the old ones.
      novaComputeConfig: {workarounds: {disable_compute_service_check_for_ffu: {{ toJson . }}}}
      {{- end }}
      console: {{ pick .Values.vnc.ingress "fqdn" "port" | toJson }}
      passwordGeneration: {{ include "library.passwordGeneration" . }}
      {{- with .Dependencies.messageQueue }}
      queue: {server: {{ quote .server }}, virtualHost: {{ quote .login.virtualHost }}}
      {{- end }}
      {{- with .Dependencies.notifications }}
      notifications: {{ toJson .destination }}
      {{- end }}
