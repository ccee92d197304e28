replicas: 1
settings:
  colour: red
  size: small
