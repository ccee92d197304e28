jobSchedulingKeys: [operator.yaook.cloud/ironic, operator.yaook.cloud/any]

jobs:
  ironic-policy-check:
    transition: change
    wave: 10
    checksPolicy: spec.policy
    command: [oslopolicy-validator, --config-file, /etc/ironic/ironic.conf, --namespace, ironic]
  ironic-upgrade-check:
    transition: preflight
    wave: 10
    runFlags: [--warning-code=1]
    command: [python3, -c, {{ .Files.Get "files/check_upgrade.py" | quote }}, --config-file, /etc/ironic/ironic.conf, upgrade, check]
  ironic-db-sync: {transition: install, wave: 20, command: [ironic-dbsync, upgrade]}
  ironic-db-upgrade-pre: {transition: upgrade, wave: 20, command: [ironic-dbsync, upgrade]}
  # Ironic refuses its next upgrade unless this has run.
  ironic-db-upgrade-post: {transition: upgrade, wave: 50, command: [ironic-dbsync, online_data_migrations]}
