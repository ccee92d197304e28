{{- $pin := `{name: OS_DEFAULT__PIN_RELEASE_VERSION, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['windlass.dev/restarted-for']"}}}` }}
{{- $hostPort := .Values.conductor.hostPort }}
podTemplates:
  ironic: {service: ironic, user: 10025, jobImage: spec.api.image}

# An upgrade rolls each workload twice. In its wave the pods get the new image, and stay pinned to the old release's messages and
# database objects. In its restart-wave the pin becomes the new release, which is the same as no pin.
apis:
  ironic-api:
    component: api_deployment
    wave: 40
    annotations: {windlass.dev/restart-wave: "46"}
    settings: spec.api
    schedulingKeys: [any.yaook.cloud/api, baremetal.yaook.cloud/ironic-api, baremetal.yaook.cloud/ironic-any-service]
    port: 6385
    healthPath: /
    wsgi: {module: ironic_wsgi, flags: [--pythonpath=/etc/windlass/application]}
    mountSecrets: [application]
    env: [{{ $pin }}]
    catalog: {name: ironic, type: baremetal, description: Bare metal}

workers:
  ironic-conductor:
    # Servers are assigned to the conductors by their host names.
    kind: StatefulSet
    component: conductor
    wave: 35
    annotations: {windlass.dev/restart-wave: "45"}
    settings: spec.conductor
    schedulingKeys: [baremetal.yaook.cloud/ironic-conductor, baremetal.yaook.cloud/ironic-any-service]
    command: [python3, /etc/windlass/launcher/conductor.py]
    mountSecrets: [launcher]
    readyFile: /tmp/registered
    requests: {cpu: 20m, memory: 256Mi}
    terminationGracePeriodSeconds: {{ int .Values.conductor.terminationGracePeriod }}
    env:
      - {{ $pin }}
      - {name: OS_DEFAULT__HOST, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: BOOT_FILES_ADDRESS, valueFrom: {fieldRef: {fieldPath: {{ if $hostPort }}status.hostIP{{ else }}status.podIP{{ end }}}}}
      - {name: BOOT_FILES_PORT, value: "{{ $hostPort | default 8080 | int }}"}
    sidecars:
      - name: boot-files
        image: ironic
        requests: {cpu: 10m, memory: 32Mi}
        # BMCs read virtual media in ranges.
        command: [uwsgi-core, "--plugin=0:notfound", "--http-socket=[::]:8080", --check-static=/var/lib/ironic/http,
          --static-safe=/var/lib/ironic/images, --honour-range, --master, --die-on-term, --processes=2, --offload-threads=2]
        ports: [{name: boot-files, containerPort: 8080{{ with $hostPort }}, hostPort: {{ int . }}{{ end }}}]
        readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 10}
        volumeMounts: [{name: state, mountPath: /var/lib/ironic, readOnly: true}]
