jobSchedulingKeys: [operator.yaook.cloud/gnocchi, operator.yaook.cloud/any]

# The first pod that uses a volume decides where the volume is created, so the Jobs that use the storage run where the API does.
jobs:
  gnocchi-policy-check:
    transition: change
    wave: 10
    checksPolicy: spec.policy
    command: [oslopolicy-validator, --config-file, /etc/gnocchi/gnocchi.conf, --namespace, gnocchi]
  gnocchi-upgrade-check:
    transition: preflight
    wave: 10
    command: [python3, -c, {{ .Files.Get "files/check_storage.py" | quote }}]
    sameUserAndNodesAs: gnocchi-api
    {{- include "gnocchi.storage" . | nindent 4 }}
  {{- range $name, $transition := dict "gnocchi-db-sync" "install" "gnocchi-db-upgrade-pre" "upgrade" }}
  {{ $name }}:
    transition: {{ $transition }}
    wave: 20
    # Debian's default of 32,768 sacks would make metricd take that many locks in each pass. A storage that has sacks keeps them.
    command: [gnocchi-upgrade, --sacks-number=128]
    sameUserAndNodesAs: gnocchi-api
    {{- include "gnocchi.storage" $ | nindent 4 }}
  {{- end }}
