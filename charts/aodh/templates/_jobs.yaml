jobSchedulingKeys: [operator.yaook.cloud/aodh, operator.yaook.cloud/any]

jobs:
  aodh-policy-check:
    transition: change
    wave: 10
    checksPolicy: spec.policy
    command: [oslopolicy-validator, --config-file, /etc/aodh/aodh.conf, --namespace, aodh]
  aodh-upgrade-check:
    transition: preflight
    wave: 10
    runFlags: [--warning-code=1]
    command: [aodh-status, --config-file, /etc/aodh/aodh.conf, upgrade, check]
  aodh-db-sync: {transition: install, wave: 20, command: [aodh-dbsync]}
  aodh-db-upgrade-pre: {transition: upgrade, wave: 20, command: [aodh-dbsync]}

cronJobs:
  aodh-db-cleanup:
    schedule: {{ quote .Values.databaseCleanup.schedule }}
    command: [aodh-expirer]
    env: [{name: OS_DATABASE__ALARM_HISTORY_TIME_TO_LIVE, value: "{{ mul .Values.databaseCleanup.deletionTimeRange 86400 }}"}]
