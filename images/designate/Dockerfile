ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=20
RUN install-service designate 10011 "$VERSION" designate-common
USER 10011:10011
