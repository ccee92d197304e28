# The operator. `make build` compiles it outside the image, where it shares Go's build cache with the tests.
FROM scratch
COPY images/windlass-pod/passwd /etc/passwd
COPY bin/windlass /windlass
USER 10000:10000
ENTRYPOINT ["/windlass"]
