jobSchedulingKeys: [operator.yaook.cloud/ceilometer, operator.yaook.cloud/any]

jobs:
  ceilometer-upgrade-check:
    transition: preflight
    wave: 10
    runFlags: [--warning-code=1]
    command: [ceilometer-status, --config-file, /etc/ceilometer/ceilometer.conf, upgrade, check]
  ceilometer-resource-types:
    transition: change
    wave: 20
    inputs: {{ include "library.release" . | quote }}
    # By default, the command tries to reach Gnocchi for ever.
    command: [ceilometer-upgrade, --retry=3]
    # The operator starts a Job only once its volumes exist.
    volumes: [{name: gnocchi, configMap: {name: gnocchi-ready}}]
