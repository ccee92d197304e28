ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=24
RUN install-service ceilometer 10023 "$VERSION" ceilometer-agent-notification python3-libvirt
USER 10023:10023
