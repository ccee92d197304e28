ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
ARG TAG=4.9
# The schema's Job may run again, so its copy of the schema makes only what is missing.
RUN add-user powerdns 10013 \
 && install-packages pdns-server pdns-backend-mysql mariadb-client-core \
 && check-version pdns-server "$TAG" \
 && sed -E 's/^CREATE (TABLE|(UNIQUE )?INDEX) /&IF NOT EXISTS /' /usr/share/pdns-backend-mysql/schema/schema.mysql.sql \
      >/usr/local/share/powerdns-schema.sql
USER 10013:10013
ENTRYPOINT ["tini", "--"]
CMD ["pdns_server"]
