# All that runs on a hypervisor: nova-compute, libvirt with QEMU, and rsync for cold migration.
ARG PARENT=localhost/windlass/nova:2025.1
FROM ${PARENT}
USER 0:0
COPY compute.filters /etc/nova/rootwrap.d/
RUN install-packages apparmor ceph-common dosfstools genisoimage kmod libvirt-clients libvirt-daemon libvirt-daemon-driver-nodedev \
      libvirt-daemon-driver-qemu libvirt-daemon-driver-secret lsscsi nfs-common ovmf python3-libvirt python3-rbd \
      qemu-block-extra qemu-system-x86 qemu-utils rsync \
 && chmod -R a+rX /etc/nova /etc/libvirt \
 && rm -f /etc/machine-id /etc/iscsi/initiatorname.iscsi
USER 10016:10016
