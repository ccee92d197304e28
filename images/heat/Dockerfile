ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=24
RUN install-service heat 10010 "$VERSION" heat-engine
USER 10010:10010
