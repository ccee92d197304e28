ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag. With none, any will do.
ARG VERSION=20
RUN install-service manila 10015 "$VERSION" manila-common manila-scheduler manila-share
USER 10015:10015
