configs:
  ironic-config:
    service: ironic
    files:
      - name: ironic.conf
        format: oslo
        options: spec.ironicConfig
        secrets: spec.ironicSecrets
        input:
          stopSeconds: {{ sub .Values.conductor.terminationGracePeriod 30 }}
      - {name: policy.yaml, format: policy, options: spec.policy}
  ironic-application:
    component: script
    files:
      - {name: ironic_wsgi.py, from: files/ironic_wsgi.py}
  ironic-launcher:
    component: script
    files:
      - {name: conductor.py, from: files/conductor.py}
