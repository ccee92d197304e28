{{- $relay := include "neutron.relay" . | fromJson }}
# The relay admits every certificate of this CA, and only the nodes have one.
certificates:
  neutron-relay-tls:
    component: relay_certificate
    serviceName: neutron-relay
    ownCA: neutron-chassis-ca
    keptCA: true
    {{- with include "library.passwordGeneration" . | int }}
    annotations: {windlass.dev/rotate-ca: {{ quote . }}}
    {{- end }}

configs:
  neutron-config:
    service: neutron
    files:
      - name: neutron.conf
        format: oslo
        options: spec.neutronConfig
        secrets: spec.neutronSecrets
        further:
          - {options: spec.neutronML2Config}
        input:
          processes: {{ int .Values.api.wsgiProcesses }}
          metadata: {{ hasKey .Values "novaRef" }}
          network: {{ pick .Values.AsMap "mtu" "dnsServers" | toJson }}
          nodes:
            {{- range .Values.setup.ovn.controller.configTemplates }}
            - {{ pick . "bridgeConfig" "tunnelNetwork" | toJson }}
            {{- else }} []{{ end }}
      - name: policy.yaml
        format: policy
        options: spec.policy
        # nova-compute needs these for its guests' interfaces and config drives, and the role service may not.
        {{- $old := not (include "library.enforcesNewDefaults" (list .Values.neutronConfig true)) }}
        {{- $reader := "rule:admin_only or (role:reader and project_id:%(project_id)s)" }}
        role:
          name: {{ include "library.hypervisorRole" . }}
          allow:
            get_floatingip: {{ $reader }}{{ if $old }} or rule:admin_or_owner{{ end }}
            get_security_group: {{ if $old }}"@"{{ else }}{{ $reader }} or rule:shared_security_group{{ end }}
            get_subnet: {{ $reader }} or (role:reader and rule:network_owner) or rule:shared or rule:external_network
              or rule:service_api{{ if $old }} or rule:admin_or_owner{{ end }}
            get_network:provider:network_type: rule:admin_only
            get_network:provider:physical_network: rule:admin_only
            get_network:segments: rule:admin_only
            get_port:resource_request: rule:admin_only
            {{- /* This release checks the rule without defining it. */}}
            {{- if eq (include "library.release" .) "2025.1" }}
            update_port:device_id: rule:default
            {{- end }}
  # The workers of one pod must agree on the pod's start time, which uWSGI fills in only in a file.
  neutron-uwsgi:
    component: script
    files:
      - name: uwsgi.ini
        text: |
          [uwsgi]
          start-time = %t
  neutron-relay-config:
    component: relay_config
    files:
      - name: server.json
        json:
          databases:
            OVN_Southbound:
              service-model: relay
              source: {"unix:/tmp/southbound.sock": {inactivity-probe: {{ int $relay.remoteInactivityProbeMs }}}}
          remotes:
            "punix:/tmp/db.sock": {}
            "pssl:6642:[::]": {role: ovn-controller, inactivity-probe: {{ int $relay.inactivityProbeMs }}}
