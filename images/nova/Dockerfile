ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=31
# Debian's packages of the daemons add only their launchers, and would bring a web server or a hypervisor along.
COPY launcher /usr/local/bin/nova-launcher
# Of noVNC only the web pages are needed. Its package depends on Node.js.
RUN install-service nova 10016 "$VERSION" nova-common \
 && install -m 644 /usr/share/nova-common/api-paste.ini /etc/nova/ \
 && chmod 755 /usr/local/bin/nova-launcher \
 && for daemon in compute conductor novncproxy scheduler; do ln -s nova-launcher "/usr/local/bin/nova-$daemon"; done \
 && cd /tmp && apt-get update -q --error-on=any && apt-get download -q novnc \
 && dpkg-deb --fsys-tarfile novnc_*.deb | tar -x -C / ./usr/share/novnc ./usr/share/doc/novnc/copyright \
 && rm -rf novnc_*.deb /var/lib/apt/lists/*
USER 10016:10016
