ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=4
RUN install-service gnocchi 10022 "$VERSION" python3-gnocchi python3-rados
USER 10022:10022
