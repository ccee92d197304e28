ARG PARENT=localhost/windlass/openstack-base:2025.1
FROM ${PARENT}
# Keystone's major version in the release on the tag.
ARG VERSION=27
COPY keystone.wsgi /usr/local/share/windlass/
# /etc/keystone is emptied, as all configuration comes from the operator and no key may be shared through an image.
# Web single sign-on needs the callback page, which is therefore kept where no volume hides it.
RUN add-user keystone 10001 \
 && install-packages keystone apache2 libapache2-mod-auth-openidc libapache2-mod-wsgi-py3 python3-ldap python3-ldappool \
 && check-version python3-keystone "$VERSION" \
 && find /etc/keystone /usr/share/keystone* -name sso_callback_template.html -exec cp {} /usr/local/share/windlass/ \; \
 && find /etc/keystone /var/lib/keystone /var/log/keystone -mindepth 1 -delete \
 && rm -f /etc/ssl/private/ssl-cert-snakeoil.key /etc/ssl/certs/ssl-cert-snakeoil.pem \
 && chmod -R a+rX /etc/keystone /usr/local/share/windlass
USER 10001:10001
ENTRYPOINT ["tini", "--"]
