# A BMC for the scenarios, which speaks IPMI 2.0 on UDP port 6230.
ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
RUN install-packages python3-pyghmi
COPY bmc.py /usr/local/bin/
USER 65534:65534
ENTRYPOINT ["tini", "--", "python3", "/usr/local/bin/bmc.py"]
