ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=29
# Debian's package of the conductor would bring a TFTP server and an iSCSI client along.
RUN install-service ironic 10025 "$VERSION" ironic-common dosfstools genisoimage ipxe mtools qemu-utils
USER 10025:10025
