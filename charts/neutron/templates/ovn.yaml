{{- $ovn := .Values.setup.ovn }}
{{- $process := include "library.ovnProcess" (dict "root" . "process" (dict "image" "ovn" "override" $ovn.northd.image "id" 10018
      "jobKeys" "operator.yaook.cloud/neutron,operator.yaook.cloud/any" "env" "- {name: OVN_RUNDIR, value: /tmp}")) | fromYaml }}
{{- $probe := printf "options:northd_probe_interval=%d" (int $ovn.northd.remoteInactivityProbeMs) }}
{{ include "library.job" (dict "root" . "process" $process "name" "neutron-northd-options" "wave" 25 "transition" "change" "inputs" $probe
     "command" (list "ovn-nbctl" "--timeout=60" "--db=unix:/tmp/northbound.sock" "init" "--" "set" "NB_Global" "." $probe)) }}
---
{{ include "library.worker" (dict "root" . "process" $process
     "name" "neutron-northd" "container" "northd" "component" "northd" "settings" $ovn.northd "wave" 30 "memory" "64Mi" "grace" 30
     "keys" "network.yaook.cloud/neutron-northd,network.yaook.cloud/neutron-any-service"
     "probe" (dict "exec" (dict "command" (list "/windlass/windlass-pod" "connected" "6641")))
     "command" (list "ovn-northd" "-vsyslog:off" "--ovnnb-db=unix:/tmp/northbound.sock" "--ovnsb-db=unix:/tmp/southbound.sock"
       "--unixctl=/tmp/northd.ctl" (printf "--n-threads=%d" (int $ovn.northd.threads)))) }}
---
{{ include "library.nodeSet" (dict "root" . "name" "neutron-ovn-agent" "kind" "NeutronOVNAgent" "wave" 42
     "keys" (list "network.yaook.cloud/neutron-ovn-agent" "compute.yaook.cloud/hypervisor")
     "path" "spec.setup.ovn.controller" "configTemplates" $ovn.controller.configTemplates
     "template" (merge (dict "targetRelease" (include "library.release" .)) (omit $ovn.controller "configTemplates")
       (pick .Values.AsMap "keystoneRef" "novaRef" "images" "imagePullSecrets"))) }}
