# The libraries of the program in charts/openstack-exporter.
ARG PARENT=localhost/windlass/openstack-base:2025.1
FROM ${PARENT}
RUN add-user openstack-exporter 10026 && install-packages python3-prometheus-client
USER 10026:10026
ENTRYPOINT ["tini", "--"]
