# For `promtool test rules`. TestAlerts puts the rules of the operator's chart beside it.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: an upgrade is stuck after an hour, also if the operator restarts meanwhile
    interval: 1m
    input_series:
      - {series: 'windlass_upgrade_in_progress{kind="K", namespace="n", name="slow", pod="old"}', values: 1+0x30 stale}
      - {series: 'windlass_upgrade_in_progress{kind="K", namespace="n", name="slow", pod="new"}', values: _x33 1+0x37 0+0x20}
      - {series: 'windlass_upgrade_in_progress{kind="K", namespace="n", name="quick"}', values: 1+0x20 0+0x70}
    alert_rule_test:
      - {eval_time: 59m, alertname: WindlassUpgradeStuck}
      - eval_time: 61m
        alertname: WindlassUpgradeStuck
        exp_alerts:
          - exp_labels: {severity: warning, kind: K, namespace: "n", name: slow}
            exp_annotations:
              summary: K n/slow has been upgrading for over an hour.
              description: "`windlass status -n n` says what it waits for."
      - {eval_time: 80m, alertname: WindlassUpgradeStuck}

  - name: a hypervisor that is recovered in time is only fenced, and one that is blocked is lost
    interval: 1m
    input_series:
      - {series: 'windlass_hypervisor_fencing{namespace="n", node="stuck", state="lost"}', values: 1+0x2 stale}
      - {series: 'windlass_hypervisor_fencing{namespace="n", node="stuck", state="blocked"}', values: _x3 1+0x20}
      - {series: 'windlass_hypervisor_fencing{namespace="n", node="dead", state="fencing"}', values: 1+0x3 stale}
      - {series: 'windlass_hypervisor_fencing{namespace="n", node="dead", state="fenced"}', values: _x4 1+0x20}
      - {series: 'windlass_hypervisor_guests_left{namespace="n", node="stuck"}', values: 0+0x24}
      - {series: 'windlass_hypervisor_guests_left{namespace="n", node="dead"}', values: 0+0x3 2+0x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: WindlassHypervisorLost}
      - eval_time: 11m
        alertname: WindlassHypervisorLost
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", node: stuck}
            exp_annotations:
              summary: Hypervisor stuck in n is lost, and its guests have not been recovered.
              description: "`windlass status -n n` says why. The guide to fencing has a runbook."
      - eval_time: 5m
        alertname: WindlassGuestsLeft
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", node: dead}
            exp_annotations:
              summary: Guests of the fenced hypervisor dead in n are down, and were not evacuated.
              description: "`windlass status -n n` names them, each with its cause."
      - eval_time: 5m
        alertname: WindlassHypervisorFenced
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", node: dead}
            exp_annotations:
              summary: Hypervisor dead in n is fenced, and takes no guests.
              description: Repair it and power it on. Then run `windlass nodes unfence dead -n n`.

  - name: a backup is old 6 hours after it was due, whatever the schedule
    interval: 1m
    input_series:
      - {series: 'windlass_backup_due_timestamp_seconds{kind="OVSDBService", namespace="n", name="failing"}', values: 3600+0x450 90000+0x30}
      - {series: 'windlass_backup_due_timestamp_seconds{kind="OVSDBService", namespace="n", name="weekly"}', values: 604800+0x480}
    alert_rule_test:
      - {eval_time: 7h, alertname: WindlassBackupOld}
      - eval_time: 7h1m
        alertname: WindlassBackupOld
        exp_alerts:
          - exp_labels: {severity: warning, kind: OVSDBService, namespace: "n", name: failing}
            exp_annotations:
              summary: OVSDBService n/failing has had no good backup since one was due, over 6 hours ago.
              description: "`windlass status -n n` shows the attempts."
      - {eval_time: 7h32m, alertname: WindlassBackupOld}

  - name: a broker's atoms, under either name
    interval: 1m
    input_series:
      - {series: 'erlang_vm_atom_count{job="a-mq-metrics", namespace="n", pod="a-mq-0"}', values: 60+0x20 10+0x20}
      - {series: 'erlang_vm_atom_limit{job="a-mq-metrics", namespace="n", pod="a-mq-0"}', values: 100+0x41}
      - {series: 'erlang_vm_atoms{job="b-mq-metrics", namespace="n", pod="b-mq-0"}', values: 10+0x20 60+0x20}
      - {series: 'erlang_vm_atom_limit{job="b-mq-metrics", namespace="n", pod="b-mq-0"}', values: 100+0x41}
    alert_rule_test:
      - eval_time: 16m
        alertname: WindlassBrokerAtomsHigh
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", pod: a-mq-0}
            exp_annotations:
              summary: RabbitMQ in pod n/a-mq-0 has used half of its Erlang atoms, and stops at the limit.
              description: &atoms Each new quorum queue takes an atom until the pod restarts. Restart the members one at a time.
      - eval_time: 40m
        alertname: WindlassBrokerAtomsHigh
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", pod: b-mq-0}
            exp_annotations:
              summary: RabbitMQ in pod n/b-mq-0 has used half of its Erlang atoms, and stops at the limit.
              description: *atoms

  - name: a lost quorum, and not the restart of a lone member
    interval: 1m
    input_series:
      - {series: 'windlass_quorum{kind="MySQLService", namespace="n", name="lost"}', values: 1 0 0 0 0 0 1}
      - {series: 'windlass_quorum{kind="AMQPServer", namespace="n", name="lone"}', values: 1 1 0 0 1 1 1}
    alert_rule_test:
      - {eval_time: 3m, alertname: WindlassQuorumLost}
      - eval_time: 5m
        alertname: WindlassQuorumLost
        exp_alerts:
          - exp_labels: {severity: critical, kind: MySQLService, namespace: "n", name: lost}
            exp_annotations:
              summary: MySQLService n/lost has too few members to serve.
              description: "`windlass status -n n` names the members that are missing."
      - {eval_time: 6m, alertname: WindlassQuorumLost}

  - name: an expiring certificate is one alert, however many resources use it
    interval: 1m
    input_series:
      - {series: 'windlass_certificate_expiry_timestamp_seconds{kind="K", namespace="n", name="a", secret="own"}', values: 1210200+0x40 9000000+0x9}
      - {series: 'windlass_certificate_expiry_timestamp_seconds{kind="K", namespace="n", name="b", secret="own"}', values: 1210200+0x40 9000000+0x9}
      - {series: 'windlass_certificate_expiry_timestamp_seconds{kind="K", namespace="n", name="a", secret="fresh"}', values: 2592000+0x50}
    alert_rule_test:
      - {eval_time: 25m, alertname: WindlassCertificateExpiring}
      - eval_time: 27m
        alertname: WindlassCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", secret: own}
            exp_annotations:
              summary: The certificate in Secret n/own expires in less than 14 days.
              description: Replace it if it is your own. Otherwise its issuer fails, or its resource is paused.
      - {eval_time: 42m, alertname: WindlassCertificateExpiring}

  - name: a resource that is not Ready, but not the record of a failed backup
    interval: 1m
    input_series:
      - {series: 'windlass_resource_phase{kind="K", namespace="n", name="sick", phase="Updated"}', values: 0+0x70}
      - {series: 'windlass_resource_phase{kind="K", namespace="n", name="sound", phase="Updated"}', values: 1+0x70}
      - {series: 'windlass_resource_phase{kind="K", namespace="n", name="sound", phase="Updating"}', values: 0+0x70}
      - {series: 'windlass_resource_phase{kind="MySQLBackup", namespace="n", name="old", phase="Updated"}', values: 0+0x70}
    alert_rule_test:
      - {eval_time: 59m, alertname: WindlassResourceNotReady}
      - eval_time: 61m
        alertname: WindlassResourceNotReady
        exp_alerts:
          - exp_labels: {severity: warning, kind: K, namespace: "n", name: sick}
            exp_annotations:
              summary: K n/sick has not been Ready for over an hour.
              description: "`windlass status -n n` gives the cause."

  - name: an operator that only stands by does not count
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{job="windlass", pod="leader"}', values: 1+0x20 stale}
      - {series: 'leader_election_master_status{job="windlass", pod="spare"}', values: 0+0x40}
      - {series: 'leader_election_master_status{job="another"}', values: 1+0x40}
    alert_rule_test:
      - {eval_time: 30m, alertname: WindlassOperatorDown}
      - eval_time: 32m
        alertname: WindlassOperatorDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus reaches no windlass operator that leads.
              description: Nothing is healed or renewed, and no other alert of windlass can fire.

  - name: one working gateway is enough
    interval: 1m
    input_series:
      - {series: 'ovn_gateway_up{namespace="n", physical_network="public", pod="a"}', values: 0+0x20}
      - {series: 'ovn_gateway_up{namespace="n", physical_network="public", pod="b"}', values: 1+0x9 0+0x10}
      - {series: 'ovs_uplink_up{namespace="n", pod="a", bridge="br", device="eth1"}', values: 0+0x20}
      - {series: 'ovs_uplink_up{namespace="n", pod="c", bridge="br", device="eth1"}', values: 1+0x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: WindlassNoGateway}
      - eval_time: 13m
        alertname: WindlassNoGateway
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", physical_network: public}
            exp_annotations:
              summary: Physical network public in n has no working gateway.
              description: Its routers and floating IPs are cut off. Each gateway has a dead uplink, or is drained.
      - eval_time: 6m
        alertname: WindlassUplinkDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", pod: a, device: eth1}
            exp_annotations:
              summary: Uplink eth1 of pod n/a does not work.
              description: "`windlass status -n n` gives the cause."

  - name: a node with a failed tunnel, whose switch drops packets
    interval: 1m
    input_series:
      - {series: 'ovn_controller_southbound_connected{namespace="n", pod="a"}', values: 1+0x30}
      - {series: 'ovs_up{namespace="n", pod="a"}', values: 1+0x30}
      - {series: 'ovs_failed_tunnels{namespace="n", pod="a"}', values: 0+0x9 2+0x20}
      - {series: 'ovs_datapath_lookups_total{namespace="n", pod="a", result="lost"}', values: 0+600x30}
      - {series: 'ovs_datapath_lookups_total{namespace="n", pod="b", result="missed"}', values: 0+600x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: WindlassNodeNetworkDown}
      - eval_time: 16m
        alertname: WindlassNodeNetworkDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", pod: a}
            exp_annotations:
              summary: The node of pod n/a has no switch, no tunnels or no connection to OVN.
              description: "`windlass status -n n` gives the cause."
      - eval_time: 20m
        alertname: WindlassSwitchDropsPackets
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", pod: a}
            exp_annotations:
              summary: Open vSwitch on the node of pod n/a drops the first packets of new connections.
              description: ovs-vswitchd does not keep up. Check its CPU limit, and look for a guest that floods the network.

  - name: ovn-northd may be one number behind
    interval: 1m
    input_series:
      - {series: 'ovn_northd_pending_sequence_numbers{namespace="n"}', values: 1+0x15 2+1x15}
    alert_rule_test:
      - {eval_time: 15m, alertname: WindlassNorthdBehind}
      - eval_time: 27m
        alertname: WindlassNorthdBehind
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n"}
            exp_annotations:
              summary: ovn-northd in n does not pass Neutron's changes on to the nodes.
              description: New ports do not come up. Read the log of the Deployment neutron-northd.

  - name: an agent that is down raises an alert unless it is disabled, and so do an API that fails and a full cloud
    interval: 1m
    input_series:
      - {series: 'openstack_nova_agent_state{namespace="n", hostname="dead", service="nova-compute", adminState="enabled"}', values: 1 0+0x40}
      - {series: 'openstack_nova_agent_state{namespace="n", hostname="drained", service="nova-compute", adminState="disabled"}', values: 0+0x40}
      - {series: 'openstack_neutron_agent_state{namespace="n", hostname="dead", service="ovn-controller", adminState="up"}', values: 1+0x40}
      - {series: 'openstack_exporter_api_up{namespace="n", api="nova"}', values: 1+0x40}
      - {series: 'openstack_exporter_api_up{namespace="n", api="cinder"}', values: 1 0+0x40}
      - {series: 'openstack_placement_resource_usage{namespace="n", hostname="a", resourcetype="VCPU"}', values: 20+0x40}
      - {series: 'openstack_placement_resource_total{namespace="n", hostname="a", resourcetype="VCPU"}', values: 8+0x40}
      - {series: 'openstack_placement_resource_reserved{namespace="n", hostname="a", resourcetype="VCPU"}', values: 0+0x40}
      - {series: 'openstack_placement_resource_allocation_ratio{namespace="n", hostname="a", resourcetype="VCPU"}', values: 4+0x40}
      - {series: 'openstack_placement_resource_usage{namespace="n", hostname="a", resourcetype="MEMORY_MB"}', values: 850+0x40}
      - {series: 'openstack_placement_resource_total{namespace="n", hostname="a", resourcetype="MEMORY_MB"}', values: 1000+0x40}
      - {series: 'openstack_placement_resource_reserved{namespace="n", hostname="a", resourcetype="MEMORY_MB"}', values: 100+0x40}
      - {series: 'openstack_placement_resource_allocation_ratio{namespace="n", hostname="a", resourcetype="MEMORY_MB"}', values: 1+0x40}
    alert_rule_test:
      - {eval_time: 9m, alertname: WindlassAgentDown}
      - eval_time: 12m
        alertname: WindlassAgentDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", hostname: dead, service: nova-compute}
            exp_annotations:
              summary: OpenStack has not heard from nova-compute on dead for 10 minutes.
              description: "`windlass doctor -n n` lists the agents that are down."
      - eval_time: 12m
        alertname: WindlassAPIDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: "n", api: cinder}
            exp_annotations:
              summary: The exporter in n has not been able to read cinder for 10 minutes.
              description: The exporter's log has the error.
      - eval_time: 31m
        alertname: WindlassCapacityLow
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", resourcetype: MEMORY_MB}
            exp_annotations:
              summary: Guests in n hold over 90% of the hypervisors' MEMORY_MB.
              description: Add hypervisors. A drain or an evacuation needs room for the guests of a whole node.
