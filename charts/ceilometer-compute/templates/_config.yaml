{{- $node := include "library.name" . }}
configs:
  ceilometer-compute-config-{{ $node }}:
    files:
      - name: ceilometer.conf
        format: oslo
        schema: ceilometer
        options: spec.ceilometerComputeConfig
        input:
          release: {{ include "library.release" . | quote }}
          node: {{ quote $node }}
          topic: {{ quote .Values.notifications.topic }}
          notifications: {{ toJson .Dependencies.notifications.login }}
      - name: polling.json
        json:
          sources:
            - name: guests
              interval: {{ int .Values.pollingInterval }}
              {{- with .Values.meters }}
              meters: {{ toJson . }}
              {{- else }}
              meters: [cpu, memory.usage, power.state, disk.device.read.bytes, disk.device.read.requests, disk.device.write.bytes,
                disk.device.write.requests, network.incoming.bytes, network.incoming.packets, network.outgoing.bytes, network.outgoing.packets]
              {{- end }}
      - {name: compute_agent.py, from: files/compute_agent.py}
