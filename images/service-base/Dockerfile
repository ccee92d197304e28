# uWSGI, and the libraries that most services beside Keystone share.
ARG PARENT=localhost/windlass/openstack-base:2025.1
FROM ${PARENT}
COPY install-service /usr/local/sbin/
RUN chmod 755 /usr/local/sbin/install-service \
 && install-packages uwsgi-core uwsgi-plugin-python3 python3-castellan python3-cinderclient python3-glanceclient \
      python3-neutronclient python3-novaclient python3-openstacksdk python3-oslo.db python3-oslo.messaging \
      python3-oslo.middleware python3-oslo.policy python3-oslo.reports python3-oslo.upgradecheck \
      python3-oslo.versionedobjects python3-osprofiler python3-swiftclient python3-tooz
ENTRYPOINT ["tini", "--"]
