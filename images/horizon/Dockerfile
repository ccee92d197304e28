ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# Horizon's version in the release on the tag.
ARG VERSION=25.3
# The package collects and compresses the static files as it is installed, so a pod has only to serve them.
# Settings come from the operator alone, and no key may be shared through an image.
RUN add-user horizon 10012 \
 && install-packages openstack-dashboard \
 && check-version python3-django-horizon "$VERSION" \
 && test -s /var/lib/openstack-dashboard/static/dashboard/manifest.json \
 && rm -rf /etc/openstack-dashboard/local_settings.d/* /var/lib/openstack-dashboard/secret-key \
 && truncate --size=0 /etc/openstack-dashboard/local_settings.py \
 && chmod -R a+rX /etc/openstack-dashboard /var/lib/openstack-dashboard
USER 10012:10012
