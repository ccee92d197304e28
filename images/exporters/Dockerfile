# Prometheus exporters for the servers that have none of their own. Each runs as the user of its server's pod.
ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
RUN add-user exporter 10021 \
 && install-packages prometheus-memcached-exporter prometheus-mysqld-exporter
COPY keep-running /usr/local/bin/
COPY web-tls.yaml /etc/prometheus/
USER 10021:10021
ENTRYPOINT ["/bin/sh", "/usr/local/bin/keep-running"]
