databases:
  heat: {settings: spec.database}
messageQueue: {settings: spec.messageQueue}
notifications: {}
memcached: {settings: spec.memcached}
keystoneUsers:
  heat:
    spec: {roles: [{name: service, project: service}]}
  # Every stack's trust names the trustee's ID. The roles come with the trust.
  heat-trustee: {keepID: true, spec: {roles: []}}
  heat-domain-admin:
    spec:
      domain: heat
      createRoles: [heat_stack_user]
      # The role manager is enough only with the rules in charts/keystone/files/keystone.wsgi, which another Keystone may lack.
      roles: [{name: {{ ternary "manager" "admin" (eq .Values.keystoneRef.kind "KeystoneDeployment") }}, domain: heat}]
trustBundles:
  heat-ca-certificates: {}
