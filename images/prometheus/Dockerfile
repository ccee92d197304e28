# Scrapes the monitors' targets in the monitoring scenario.
ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
RUN install-packages prometheus
USER 10022:10022
ENTRYPOINT ["tini", "--", "prometheus"]
