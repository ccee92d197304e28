podTemplates:
  openstack-exporter:
    user: 10026
    tcpTimeouts: true
    env: [{name: REQUESTS_CA_BUNDLE, value: /etc/windlass/trust/ca-bundle.crt}]
    volumeMounts: [{name: trust, mountPath: /etc/windlass/trust}]
    volumes: [{name: trust, configMap: {name: openstack-exporter-ca-certificates}}]

workers:
  openstack-exporter:
    component: exporter
    wave: 35
    # The exporter reads its certificate only when it starts.
    annotations: {windlass.dev/restart-on: tls}
    settings: spec
    schedulingKeys: [windlass.dev/openstack-exporter, operator.yaook.cloud/any]
    command: [python3, /etc/windlass/config/exporter.py]
    mountSecrets: [config, tls]
    ports: [{name: metrics, containerPort: 9180}]
    probe: {tcpSocket: {port: 9180}}
    requests: {cpu: 10m, memory: 96Mi}
    terminationGracePeriodSeconds: 10

monitors:
  openstack-exporter:
    component: exporter_service_monitor
    wave: 35
    selects: exporter
    port: 9180
    honorLabels: true
    serviceName: openstack-exporter-metrics
    tlsSecret: openstack-exporter-tls
