# An S3 store for the backup scenario. The context is the checkout, after `make bin/seaweedfs`.
ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
RUN add-user weed 10000
COPY bin/seaweedfs /weed
USER 10000:10000
ENTRYPOINT ["/weed"]
