{{- $login := include "library.nodeLogin" (list . "nova-node") }}
# The node has logins of its own, and none of the control plane's. The pods keep serving while the operator cannot check a login.
secrets:
  {{- range list "keystone" "mq" }}
  {{ $login }}-{{ . }}-login:
    component: {{ . }}_password
    annotations: {windlass.dev/password: password, windlass.dev/disposable: "true"}
  {{- end }}
{{- with .Values.notifications }}

notifications:
  destination: {{ toJson . }}
  user: {{ include "library.nodeLogin" (list $ "nova-event") }}
  exchange: {{ dig "DEFAULT" "control_exchange" "nova" ($.Values.novaComputeConfig | default dict) | quote }}
{{- end }}

objects:
  - apiVersion: yaook.cloud/v1
    kind: KeystoneUser
    name: {{ $login }}
    component: keystone_user
    annotations: {windlass.dev/dispensable: "true"}
    inherit: [keystoneRef]
    spec:
      passwordSecretKeyRef: {name: {{ $login }}-keystone-login, key: password}
      createRoles: [{{ include "library.hypervisorRole" . }}]
      roles: [{name: service, project: service}, {name: {{ include "library.hypervisorRole" . }}, project: service}]
      deletionPolicy: Delete
  {{- with .Values.queue }}
  - apiVersion: infra.yaook.cloud/v1
    kind: AMQPUser
    name: {{ $login }}
    component: mq_user
    annotations: {windlass.dev/dispensable: "true"}
    spec:
      user: {{ $login }}
      serverRef: {name: {{ quote .server }}}
      virtualHost: {{ quote .virtualHost }}
      passwordSecretKeyRef: {name: {{ $login }}-mq-login, key: password}
      permissions:
        {{- include "compute.queuePermissions" $ | nindent 8 }}
  {{- end }}
