ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=16
RUN install-service octavia 10020 "$VERSION" python3-octavia python3-ovn-octavia-provider
# At the path that existing manifests name.
COPY audit-map.conf /usr/local/etc/octavia/octavia_api_audit_map.conf
RUN chmod -R a+rX /usr/local/etc/octavia
USER 10020:10020
