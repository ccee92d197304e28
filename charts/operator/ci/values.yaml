monitoring:
  enabled: true
  labels: {release: prometheus}
  dashboard: {enabled: true}
webhook: {selfSigned: true}
watches:
  volume: {configMap: {name: my-charts}}
  kinds: [{group: example.org, plural: widgets}]
extraRules:
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [get]}
