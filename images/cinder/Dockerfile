ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=26
RUN install-service cinder 10009 "$VERSION" cinder-common ceph-common python3-rados python3-rbd qemu-utils
USER 10009:10009
