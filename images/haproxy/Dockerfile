ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
ARG TAG=3.0
# The package refuses a user that is not in the system range, so its own is renumbered.
RUN install-packages haproxy \
 && check-version haproxy "$TAG" \
 && groupmod --gid 10003 haproxy \
 && usermod --uid 10003 haproxy
USER 10003:10003
# The soft stop, which lets open connections finish.
STOPSIGNAL SIGUSR1
ENTRYPOINT ["tini", "--"]
CMD ["haproxy", "-W", "-db", "-f", "/etc/haproxy/haproxy.cfg"]
