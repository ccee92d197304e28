configs:
  aodh-config:
    service: aodh
    files:
      - {name: aodh.conf, format: oslo, options: spec.aodhConfig, secrets: spec.aodhSecrets}
      - {name: policy.yaml, format: policy, options: spec.policy}
  aodh-application:
    component: script
    files:
      - {name: aodh_wsgi.py, from: files/aodh_wsgi.py}
  aodh-launcher:
    component: script
    files:
      - {name: notifier.py, from: files/notifier.py}
      - {name: destinations.py, from: files/destinations.py}
