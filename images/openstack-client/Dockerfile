ARG PARENT=localhost/windlass/openstack-base:2025.1
FROM ${PARENT}
# The client's version in the release on the tag.
ARG VERSION=7.4
RUN add-user openstack 10005 \
 && install-packages python3-openstackclient python3-aodhclient python3-barbicanclient python3-designateclient \
      python3-gnocchiclient python3-heatclient python3-ironicclient python3-manilaclient bind9-dnsutils \
 && check-version python3-openstackclient "$VERSION"
USER 10005:10005
ENTRYPOINT ["tini", "--"]
CMD ["openstack", "--help"]
