# What runs inside the services' pods. The context is the checkout, after `make bin/windlass-pod`.
FROM scratch
COPY images/windlass-pod/passwd /etc/passwd
COPY bin/windlass-pod /windlass-pod
USER 10000:10000
ENTRYPOINT ["/windlass-pod"]
