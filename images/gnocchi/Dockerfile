ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=4
# Gnocchi 4.7 would log its whole config, with the passwords, whenever it starts.
RUN install-service gnocchi 10022 "$VERSION" python3-gnocchi python3-rados \
 && cd /usr/lib/python3/dist-packages/gnocchi \
 && sed -i 's/conf.__dict__ if conf else None/"hidden"/' service.py rest/app.py \
 && ! grep -r --include='*.py' 'conf\.__dict__' .
USER 10022:10022
