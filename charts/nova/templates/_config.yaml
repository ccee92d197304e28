{{- $metadataSecret := print (include "library.name" .) "-metadata-secret" }}
secrets:
  {{ $metadataSecret }}:
    component: metadata_secret
    annotations:
      windlass.dev/password: password
      windlass.dev/generation: {{ include "library.passwordGeneration" . | quote }}
      windlass.dev/staged-for: neutronovnagents

certificates:
  nova-vnc: {component: vnc_certificate, host: nova-vnc, ownCA: nova-vnc-ca, keptCA: true}

configs:
  nova-config:
    service: nova
    files:
      - name: nova.conf
        format: oslo
        options: spec.novaConfig
        secrets: spec.novaSecrets
        input:
          apiDatabase: {{ index .Dependencies.databases "nova-api" "login" | toJson }}
          metadataSecret: {secretKeyRef: {name: {{ $metadataSecret }}, key: password}}
      - {name: policy.yaml, format: policy, options: spec.policy}
  placement-config:
    service: placement
    files:
      - {name: placement.conf, format: oslo, options: spec.placementConfig, secrets: spec.placementSecrets}
      - {name: policy.yaml, format: policy, options: spec.placementPolicy}
  nova-cell0:
    service: nova
    files:
      - name: cell0.url
        format: text
        input:
          database: {{ index .Dependencies.databases "nova-cell0" "login" | toJson }}
  nova-chores:
    component: script
    files:
      - {name: nova_chores.py, from: files/nova_chores.py}
  nova-metadata-app:
    component: script
    files:
      - {name: metadata_app.py, from: files/metadata_app.py}
