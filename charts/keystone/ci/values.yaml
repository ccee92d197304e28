# A spec that turns on every optional part of the chart.
targetRelease: "2025.1"
issuerRef:
  name: internal-ca
api:
  priorityClassName: control-plane
  ingress:
    fqdn: identity.example.org
  internal:
    ingress:
      fqdn: identity.internal.example.org
      externalCertificateSecretRef:
        name: internal-host-tls
  extraVolumes:
    - name: ldap
      mountPath: /etc/ldap-ca
      configMap:
        name: ldap-ca
keystoneConfig:
  token:
    expiration: 7200
keystoneSecrets:
  - secretName: ldap-bind
    items:
      - key: password
        path: /ldap/password
policy:
  "identity:list_regions": role:reader
extraProjected:
  sources:
    - secret:
        name: oidc-vhost
credentialKeyRotationSchedule: "0 3 1 * *"
