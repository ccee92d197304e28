networkPolicies:
  {{ include "library.name" . }}-mq:
    selects: amqpserver
    members: true
    operatorPorts: [9201, 15671]
    openPorts: [15691]
    clients:
      port: 5671
      furtherPorts: [15671]
      logins: {kind: AMQPUser, field: serverRef}
      # The hypervisors connect to the server on which Nova has its login.
      hostNetwork: [novadeployments]
      nodes: [novacomputenodes=novadeployments/mq_user, ceilometercomputenodes=ceilometerdeployments/mq_user]
