ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
ARG TAG=11.8
# The package makes a database, which every server started from this image would otherwise share.
RUN add-user mysql 10002 \
 && install-packages mariadb-server mariadb-backup galera-4 socat \
 && check-version mariadb-server "$TAG" \
 && rm -rf /var/lib/mysql \
 && install -d -o mysql -g mysql /var/lib/mysql /run/mysqld
USER 10002:10002
ENTRYPOINT ["tini", "--"]
CMD ["mariadbd"]
