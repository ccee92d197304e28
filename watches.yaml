# Which chart reconciles which kind, in the format of helm-operator-plugins.
- group: windlass.dev
  version: v1
  kind: Cloud
  chart: charts/cloud
- group: yaook.cloud
  version: v1
  kind: KeystoneDeployment
  chart: charts/keystone
- group: infra.yaook.cloud
  version: v1
  kind: MySQLService
  chart: charts/mysql
- group: infra.yaook.cloud
  version: v1
  kind: MemcachedService
  chart: charts/memcached
- group: infra.yaook.cloud
  version: v1
  kind: AMQPServer
  chart: charts/rabbitmq
- group: yaook.cloud
  version: v1
  kind: BarbicanDeployment
  chart: charts/barbican
- group: yaook.cloud
  version: v1
  kind: HeatDeployment
  chart: charts/heat
- group: yaook.cloud
  version: v1
  kind: DesignateDeployment
  chart: charts/designate
- group: yaook.cloud
  version: v1
  kind: GlanceDeployment
  chart: charts/glance
- group: yaook.cloud
  version: v1
  kind: CinderDeployment
  chart: charts/cinder
- group: yaook.cloud
  version: v1
  kind: HorizonDeployment
  chart: charts/horizon
- group: yaook.cloud
  version: v1
  kind: TempestJob
  chart: charts/tempest
- group: yaook.cloud
  version: v1
  kind: ManilaDeployment
  chart: charts/manila
- group: infra.yaook.cloud
  version: v1
  kind: OVSDBService
  chart: charts/ovsdb
- group: yaook.cloud
  version: v1
  kind: NeutronDeployment
  chart: charts/neutron
- group: network.yaook.cloud
  version: v1
  kind: NeutronOVNAgent
  chart: charts/ovn-agent
- group: yaook.cloud
  version: v1
  kind: NovaDeployment
  chart: charts/nova
- group: compute.yaook.cloud
  version: v1
  kind: NovaComputeNode
  chart: charts/nova-compute
- group: yaook.cloud
  version: v1
  kind: OctaviaDeployment
  chart: charts/octavia
- group: yaook.cloud
  version: v1
  kind: GnocchiDeployment
  chart: charts/gnocchi
- group: yaook.cloud
  version: v1
  kind: CeilometerDeployment
  chart: charts/ceilometer
- group: compute.yaook.cloud
  version: v1
  kind: CeilometerComputeNode
  chart: charts/ceilometer-compute
- group: yaook.cloud
  version: v1
  kind: AodhDeployment
  chart: charts/aodh
- group: yaook.cloud
  version: v1
  kind: IronicDeployment
  chart: charts/ironic
- group: windlass.dev
  version: v1
  kind: OpenStackExporter
  chart: charts/openstack-exporter
