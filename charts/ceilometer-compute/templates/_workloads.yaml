{{- $node := include "library.name" . }}
workloads:
  ceilometer-compute-{{ $node }}:
    kind: DaemonSet
    component: ceilometer_compute
    wave: 10
    settings: spec
    # The user nobody can open libvirt's read-only socket, and not the other. libvirt refuses a user that its own image lacks.
    user: 65534
    podNetwork: true
    spec: {revisionHistoryLimit: 2}
    containers:
      - name: ceilometer-compute
        image: ceilometer
        requests: {cpu: 10m, memory: 160Mi}
        windlassPod: true
        command: [tini, --, /windlass/windlass-pod, watch, --health-port=9200, --after-file=/run/libvirt/libvirt-sock-ro, --,
          python3, /etc/ceilometer/compute_agent.py, --polling-namespaces, compute]
        env: [{name: HOME, value: /tmp}]
        readinessProbe: {httpGet: {port: 9200, path: /ready}, periodSeconds: 10, timeoutSeconds: 10}
        volumeMounts:
          - {name: config, mountPath: /etc/ceilometer}
          - {name: trust, mountPath: /etc/windlass/trust}
          - {name: libvirt, mountPath: /run/libvirt, readOnly: true}
    volumes:
      - {name: config, secret: {secretName: ceilometer-compute-config-{{ $node }}, defaultMode: 0440}}
      - {name: trust, configMap: {name: ceilometer-ca-certificates}}
      - {name: libvirt, hostPath: {path: /run/libvirt, type: DirectoryOrCreate}}
