ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=20
RUN install-service barbican 10007 "$VERSION" barbican-common
USER 10007:10007
