# Python and the libraries that every service of one OpenStack release uses, so that a node holds them once.
ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
# The text of a deb822 .sources file, with its key in Signed-By, for a release that the suite lacks.
ARG EXTRA_APT_SOURCE=
RUN if [ -n "$EXTRA_APT_SOURCE" ]; then printf '%s\n' "$EXTRA_APT_SOURCE" >/etc/apt/sources.list.d/openstack.sources; fi \
 && install-packages python3 python3-keystonemiddleware python3-memcache python3-oslo.config python3-pymemcache \
      python3-pymysql
