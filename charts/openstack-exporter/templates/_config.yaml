certificates:
  openstack-exporter-tls: {serviceName: openstack-exporter-metrics, issuerRef: {{ toJson .Values.issuerRef }}}

configs:
  openstack-exporter-config:
    service: openstack-exporter
    files:
      - {name: settings.json, format: text, input: {interval: {{ int .Values.interval }}}}
      - {name: exporter.py, from: files/exporter.py}
      - {name: readers.py, from: files/readers.py}
