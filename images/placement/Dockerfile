ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=13
RUN install-service placement 10017 "$VERSION" python3-placement
USER 10017:10017
