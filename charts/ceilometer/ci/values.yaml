# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
keystoneRef: {name: keystone}
issuerRef: {name: internal-ca}
archivePolicy: ceilometer-high-rate
pollingInterval: 60
central:
  meters: [image.size]
ceilometerCompute:
  configTemplates:
    - nodeSelectors: [{matchLabels: {}}]
      meters: [cpu]
      ceilometerComputeConfig:
        DEFAULT: {debug: true}
ceilometerConfig:
  notification: {workers: 2}
ceilometerSecrets:
  - secretName: options
    items: [{key: value, path: /publisher/telemetry_secret}]
