ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# Tempest's major version in the release on the tag.
ARG VERSION=43
RUN install-service tempest 10014 "$VERSION" tempest barbican-tempest-plugin cinder-tempest-plugin \
      designate-tempest-plugin glance-tempest-plugin keystone-tempest-plugin
USER 10014:10014
