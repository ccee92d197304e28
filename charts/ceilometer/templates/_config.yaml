{{- $gnocchi := "gnocchi://?timeout=60" }}
{{- with .Values.archivePolicy }}{{ $gnocchi = print $gnocchi "&archive_policy=" . }}{{ end }}
configs:
  ceilometer-config:
    service: ceilometer
    files:
      - {name: ceilometer.conf, format: oslo, options: spec.ceilometerConfig, secrets: spec.ceilometerSecrets}
  ceilometer-notification-config:
    service: ceilometer
    files:
      - {name: ceilometer.conf, format: oslo, options: spec.ceilometerConfig, secrets: spec.ceilometerSecrets, input: {listens: true}}
  ceilometer-polling:
    component: polling
    files:
      - name: polling.json
        json:
          sources:
            - name: central
              interval: {{ int .Values.pollingInterval }}
              meters: {{ .Values.central.meters | default (list "image.size" "ip.floating" "volume.size" "volume.snapshot.size" "volume.backup.size") | toJson }}
  ceilometer-pipelines:
    component: pipelines
    files:
      - name: pipeline.json
        json:
          sources: [{name: meters, meters: ["*"], sinks: [meters]}]
          sinks: [{name: meters, publishers: [{{ quote $gnocchi }}]}]
      # Ceilometer's own event pipeline would fill a queue that nobody reads.
      - name: event_pipeline.json
        json:
          sources: [{name: events, events: ["*"], sinks: [events]}]
          sinks:
            - name: events
              publishers:
                - {{ quote $gnocchi }}
                {{- with .Dependencies.notifications }}
                - {{ printf "notifier://?policy=queue&topic=%s" (urlquery .destination.topic) | quote }}
                {{- end }}
      - {name: notification_agent.py, from: files/notification_agent.py}
