ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
ARG TAG=0.17
RUN add-user exporter 10021 \
 && install-packages prometheus-mysqld-exporter \
 && check-version prometheus-mysqld-exporter "$TAG"
COPY keep-running /usr/local/bin/
COPY web-tls.yaml /etc/prometheus/
USER 10021:10021
ENTRYPOINT ["/bin/sh", "/usr/local/bin/keep-running", "prometheus-mysqld-exporter"]
