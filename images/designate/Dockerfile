ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=20
RUN install-service designate 10011 "$VERSION" designate-common
# The release's own pipelines with the audit filter added, at the path that existing manifests name.
COPY audit-filter.ini audit-map.conf /usr/local/etc/designate/
RUN cd /usr/local/etc/designate \
 && sed '/^keystone *=/s/ keystonecontext / keystonecontext audit /' /etc/designate/api-paste.ini audit-filter.ini >api-paste-audit.ini \
 && grep -q ' keystonecontext audit ' api-paste-audit.ini \
 && rm audit-filter.ini \
 && chmod -R a+rX .
USER 10011:10011
