# An S3 store for the backup scenario. The context is the checkout, after `make bin/seaweedfs`.
FROM scratch
COPY images/windlass-pod/passwd /etc/passwd
COPY bin/seaweedfs /weed
USER 10000:10000
ENTRYPOINT ["/weed"]
