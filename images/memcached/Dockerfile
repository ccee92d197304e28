ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
ARG TAG=1.6
# The package refuses a user that is not in the system range, so its own is renumbered.
RUN install-packages memcached \
 && check-version memcached "$TAG" \
 && groupmod --gid 10004 memcache \
 && usermod --uid 10004 memcache
USER 10004:10004
ENTRYPOINT ["tini", "--"]
CMD ["memcached"]
