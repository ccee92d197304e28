keystoneRef: {name: keystone}
issuerRef: {name: internal-ca}
