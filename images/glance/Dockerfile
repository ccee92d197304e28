ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=30
RUN install-service glance 10008 "$VERSION" glance-common python3-rados python3-rbd qemu-utils
USER 10008:10008
