# All that runs on a hypervisor: nova-compute, libvirt with QEMU, and the SSH server for cold migration.
ARG PARENT=localhost/windlass/nova:2025.1
FROM ${PARENT}
USER 0:0
COPY compute.filters /etc/nova/rootwrap.d/
# SSH runs rsync through the user's shell, and admits no locked account.
RUN install-packages ceph-common dosfstools libvirt-clients libvirt-daemon libvirt-daemon-driver-nodedev \
      libvirt-daemon-driver-qemu libvirt-daemon-driver-secret nfs-common openssh-server ovmf python3-libvirt python3-rbd \
      qemu-block-extra qemu-system-x86 qemu-utils rsync \
 && usermod --shell /bin/sh --password '*' nova \
 && chmod -R a+rX /etc/nova /etc/libvirt \
 && rm -f /etc/ssh/ssh_host_* /etc/machine-id /etc/iscsi/initiatorname.iscsi
USER 10016:10016
