ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=26
# Debian's packages of the three daemons add only their launchers, and would bring LVM and an iSCSI target along.
COPY launcher /usr/local/bin/cinder-launcher
RUN install-service cinder 10009 "$VERSION" cinder-common ceph-common nfs-common python3-rados python3-rbd qemu-utils \
 && chmod 755 /usr/local/bin/cinder-launcher \
 && for daemon in backup scheduler volume; do ln -s cinder-launcher "/usr/local/bin/cinder-$daemon"; done
USER 10009:10009
