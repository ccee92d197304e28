ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=20
RUN install-service aodh 10024 "$VERSION" aodh-common
USER 10024:10024
