# Oldest first. upgradesTo lists the hops that RabbitMQ supports.
- name: "4.0"
  upgradesTo: ["4.1", "4.2"]
  images: {rabbitmq: "rabbitmq:4.0"}
- name: "4.1"
  upgradesTo: ["4.2"]
  images: {rabbitmq: "rabbitmq:4.1"}
- name: "4.2"
  upgradesTo: ["4.3"]
  images: {rabbitmq: "rabbitmq:4.2"}
- name: "4.3"
  images: {rabbitmq: "rabbitmq:4.3"}
