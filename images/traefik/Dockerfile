# The ingress controller of the scenarios. The context is the checkout, after `make bin/traefik`.
ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
RUN add-user traefik 10020
COPY bin/traefik /traefik
USER 10020:10020
ENTRYPOINT ["/traefik"]
