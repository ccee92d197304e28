# Every node with the label compute.yaook.cloud/hypervisor becomes one. The rest needs compute.yaook.cloud/nova-any-service.
apiVersion: yaook.cloud/v1
kind: NovaDeployment
metadata:
  name: nova
spec:
  targetRelease: "2025.1"
  keystoneRef:
    name: keystone
  api:
    replicas: 1
    wsgiProcesses: 2
    ingress:
      fqdn: nova.example.com
  placement:
    replicas: 1
    wsgiProcesses: 1
    ingress:
      fqdn: placement.example.com
  vnc:
    replicas: 1
    ingress:
      fqdn: vnc.example.com
  metadata:
    replicas: 1
    wsgiProcesses: 1
  conductor:
    replicas: 1
  scheduler:
    replicas: 1
  database:
    api: {serviceRef: {name: shared}}
    cell0: {serviceRef: {name: shared}}
    cell1: {serviceRef: {name: shared}}
    placement: {serviceRef: {name: shared}}
  messageQueue:
    cell1: {serverRef: {name: shared}}
  memcached:
    replicas: 1
    memory: 64
  novaConfig:
    conductor: {workers: 1}
    scheduler: {workers: 1}
  compute:
    configTemplates:
      - nodeSelectors:
          - matchLabels: {}
        # For a machine with no KVM: guests are emulated.
        hostDevices: false
