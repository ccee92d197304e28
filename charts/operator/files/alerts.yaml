# The ranges carry an alert over a restart of the operator, whose series then start anew.
groups:
  - name: windlass
    rules:
      - alert: WindlassUpgradeStuck
        expr: max by (kind, namespace, name) (max_over_time(windlass_upgrade_in_progress[5m])) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has been upgrading for over an hour."
          description: "`windlass status -n {{ $labels.namespace }}` says what it waits for."

      - alert: WindlassBackupOld
        expr: time() - max by (kind, namespace, name) (max_over_time(windlass_backup_due_timestamp_seconds[5m])) > 6 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has had no good backup since one was due, over 6 hours ago."
          description: "`windlass status -n {{ $labels.namespace }}` shows the attempts."

      - alert: WindlassQuorumLost
        expr: max by (kind, namespace, name) (windlass_quorum) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has too few members to serve."
          description: "`windlass status -n {{ $labels.namespace }}` names the members that are missing."

      # The count's name depends on RabbitMQ's release.
      - alert: WindlassBrokerAtomsHigh
        expr: max by (namespace, pod) ((erlang_vm_atom_count or erlang_vm_atoms) / erlang_vm_atom_limit{job=~".+-mq-metrics"}) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "RabbitMQ in pod {{ $labels.namespace }}/{{ $labels.pod }} has used half of its Erlang atoms, and stops at the limit."
          description: Each new quorum queue takes an atom until the pod restarts. Restart the members one at a time.

      - alert: WindlassHypervisorLost
        expr: max by (namespace, node) (max_over_time(windlass_hypervisor_fencing{state!="fenced"}[1m])) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Hypervisor {{ $labels.node }} in {{ $labels.namespace }} is lost, and its guests have not been recovered."
          description: "`windlass status -n {{ $labels.namespace }}` says why. The guide to fencing has a runbook."

      - alert: WindlassGuestsLeft
        expr: max by (namespace, node) (max_over_time(windlass_hypervisor_guests_left[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Guests of the fenced hypervisor {{ $labels.node }} in {{ $labels.namespace }} are down, and were not evacuated."
          description: "`windlass status -n {{ $labels.namespace }}` names them, each with its cause."

      - alert: WindlassHypervisorFenced
        expr: max by (namespace, node) (max_over_time(windlass_hypervisor_fencing{state="fenced"}[5m])) == 1
        labels: {severity: warning}
        annotations:
          summary: "Hypervisor {{ $labels.node }} in {{ $labels.namespace }} is fenced, and takes no guests."
          description: "Repair it and power it on. Then run `windlass nodes unfence {{ $labels.node }} -n {{ $labels.namespace }}`."

      - alert: WindlassNoGateway
        expr: max by (namespace, physical_network) (ovn_gateway_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Physical network {{ $labels.physical_network }} in {{ $labels.namespace }} has no working gateway."
          description: Its routers and floating IPs are cut off. Each gateway has a dead uplink, or is drained.

      - alert: WindlassUplinkDown
        expr: max by (namespace, pod, device) (ovs_uplink_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Uplink {{ $labels.device }} of pod {{ $labels.namespace }}/{{ $labels.pod }} does not work."
          description: "`windlass status -n {{ $labels.namespace }}` gives the cause."

      - alert: WindlassNodeNetworkDown
        expr: min by (namespace, pod) (ovn_controller_southbound_connected * ovs_up * (ovs_failed_tunnels == bool 0)) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The node of pod {{ $labels.namespace }}/{{ $labels.pod }} has no switch, no tunnels or no connection to OVN."
          description: "`windlass status -n {{ $labels.namespace }}` gives the cause."

      - alert: WindlassSwitchDropsPackets
        expr: max by (namespace, pod) (rate(ovs_datapath_lookups_total{result="lost"}[5m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Open vSwitch on the node of pod {{ $labels.namespace }}/{{ $labels.pod }} drops the first packets of new connections."
          description: ovs-vswitchd does not keep up. Check its CPU limit, and look for a guest that floods the network.

      - alert: WindlassNorthdBehind
        expr: max by (namespace) (ovn_northd_pending_sequence_numbers) > 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "ovn-northd in {{ $labels.namespace }} does not pass Neutron's changes on to the nodes."
          description: New ports do not come up. Read the log of the Deployment neutron-northd.

      - alert: WindlassCertificateExpiring
        expr: max by (namespace, secret) (max_over_time(windlass_certificate_expiry_timestamp_seconds[5m])) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The certificate in Secret {{ $labels.namespace }}/{{ $labels.secret }} expires in less than 14 days."
          description: Replace it if it is your own. Otherwise its issuer fails, or its resource is paused.

      - alert: WindlassResourceNotReady
        expr: max by (kind, namespace, name) (max_over_time(windlass_resource_phase{phase="Updated", kind!~"MySQLBackup|MySQLRestore|TempestJob"}[5m])) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has not been Ready for over an hour."
          description: "`windlass status -n {{ $labels.namespace }}` gives the cause."

      - alert: WindlassAgentDown
        expr: >-
          max by (namespace, hostname, service) (openstack_nova_agent_state{adminState="enabled"}
          or openstack_neutron_agent_state{adminState="up"} or openstack_cinder_agent_state{adminState="enabled"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "OpenStack has not heard from {{ $labels.service }} on {{ $labels.hostname }} for 10 minutes."
          description: "`windlass doctor -n {{ $labels.namespace }}` lists the agents that are down."

      - alert: WindlassAPIDown
        expr: max by (namespace, api) (openstack_exporter_api_up) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The exporter in {{ $labels.namespace }} has not been able to read {{ $labels.api }} for 10 minutes."
          description: The exporter's log has the error.

      - alert: WindlassCapacityLow
        expr: >-
          sum by (namespace, resourcetype) (openstack_placement_resource_usage{resourcetype=~"VCPU|PCPU|MEMORY_MB|DISK_GB"})
          / sum by (namespace, resourcetype) ((openstack_placement_resource_total - openstack_placement_resource_reserved)
          * openstack_placement_resource_allocation_ratio) > 0.9
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Guests in {{ $labels.namespace }} hold over 90% of the hypervisors' {{ $labels.resourcetype }}."
          description: Add hypervisors. A drain or an evacuation needs room for the guests of a whole node.

      - alert: WindlassOperatorDown
        expr: absent(leader_election_master_status{job="windlass"} == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Prometheus reaches no windlass operator that leads.
          description: Nothing is healed or renewed, and no other alert of windlass can fire.
