# The node's only login. It can send measurements, and nothing else.
notifications:
  destination: {{ toJson .Values.notifications }}
  user: {{ include "library.nodeLogin" (list . "meter-node") }}
  exchange: ceilometer
