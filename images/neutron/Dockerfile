ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=26
# The servers call ovsdb-client, and the metadata agent HAProxy and iptables. ping is for a look at a tenant's network.
RUN install-service neutron 10019 "$VERSION" neutron-common haproxy iptables iputils-ping openvswitch-common \
 && cp /usr/share/neutron-common/api-paste.ini /etc/neutron/ \
 && rm -rf /etc/neutron/plugins /etc/sudoers.d/neutron_sudoers
USER 10019:10019
