{{- $name := include "ovsdb.name" . }}
{{- $listener := printf "pssl:%s:[::]" (include "library.ovsdbPort" .Values.dbSchema) }}
# The server has no logins, and admits every certificate of its CA. So that CA signs nothing else.
certificates:
  {{ $name }}-tls:
    serviceName: {{ $name }}
    furtherHosts: [{{ $name }}-frontend.{{ .Release.Namespace }}.svc.{{ include "library.clusterDomain" . }}]
    ownCA: {{ $name }}-ca
  {{ $name }}-client:
    host: {{ $name }}-client
    ownCA: {{ $name }}-ca
    {{- if eq .Values.dbSchema "southbound" }}
    # The nodes of earlier charts had this certificate.
    annotations: {windlass.dev/rotate-ca: nodes-have-own-certificates}
    {{- end }}

configs:
  {{ $name }}-config:
    files:
      - name: server.json
        json:
          databases:
            /var/lib/ovsdb/cluster.db: {service-model: clustered}
          remotes:
            "punix:/tmp/db.sock": {}
            {{ quote $listener }}: {inactivity-probe: {{ int .Values.inactivityProbeMs }}}
  {{- if hasKey .Values "ovnRelay" }}
  {{- $relay := include "library.ovnRelay" .Values.ovnRelay | fromJson }}
  {{ $name }}-relay-config:
    files:
      - name: server.json
        json:
          databases:
            OVN_{{ title .Values.dbSchema }}:
              service-model: relay
              source: {"unix:/tmp/client.sock": {inactivity-probe: {{ int $relay.remoteInactivityProbeMs }}}}
          remotes:
            "punix:/tmp/db.sock": {}
            {{ quote $listener }}: {inactivity-probe: {{ int $relay.inactivityProbeMs }}}
  {{- end }}
