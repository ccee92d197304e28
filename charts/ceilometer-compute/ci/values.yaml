targetRelease: "2025.1"
notifications: {server: metering, virtualHost: /, topic: notifications}
ceilometerComputeConfig:
  DEFAULT: {debug: true}
