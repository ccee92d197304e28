configs:
  gnocchi-config:
    service: gnocchi
    files:
      - name: gnocchi.conf
        format: oslo
        options: spec.gnocchiConfig
        secrets: spec.gnocchiSecrets
        {{- with .Values.backends.ceph }}
        input:
          ceph: {user: {{ quote .keyringUsername }}, pool: {{ quote .keyringPoolname }}}
        {{- end }}
        {{- with .Values.backends.s3 }}
        input:
          s3:
            endpoint: {{ quote .endpoint }}
            bucketPrefix: {{ .bucketPrefix | default "gnocchi" | quote }}
            region: {{ .region | default "" | quote }}
            access: {secretKeyRef: {name: {{ quote .credentialRef.name }}, key: access}}
            secret: {secretKeyRef: {name: {{ quote .credentialRef.name }}, key: secret}}
        {{- end }}
      - {name: policy.yaml, format: policy, options: spec.policy}
{{- with .Values.backends.ceph }}

cephConfigs:
  gnocchi-ceph:
    client: {user: {{ quote .keyringUsername }}, keySecret: {{ quote .keyringReference }}, options: spec.backends.ceph.cephConfig}
{{- end }}
