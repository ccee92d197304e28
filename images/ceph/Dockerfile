# A Ceph cluster in one container, for the scenarios. Its data is in memory and ends with it.
ARG PARENT=localhost/windlass/openstack-base:2025.1
FROM ${PARENT}
RUN add-user ceph 10015 && install-packages ceph-mgr ceph-mon ceph-osd
COPY one-node /usr/local/bin/
ENV CEPH_CONF=/tmp/ceph/ceph.conf
USER 10015:10015
ENTRYPOINT ["tini", "--", "one-node"]
