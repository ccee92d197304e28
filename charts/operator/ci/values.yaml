monitoring:
  enabled: true
  labels: {release: prometheus}
  dashboard: {enabled: true}
