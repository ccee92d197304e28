ARG PARENT=localhost/windlass/base:trixie
FROM ${PARENT}
ARG TAG=4.0
# Debian's commands in /usr/sbin switch user and redirect the log to files; those in /usr/lib/rabbitmq/bin do neither.
RUN add-user rabbitmq 10006 \
 && install-packages rabbitmq-server \
 && check-version rabbitmq-server "$TAG" \
 && rm -rf /var/lib/rabbitmq /etc/rabbitmq \
 && install -d -o rabbitmq -g rabbitmq /var/lib/rabbitmq /etc/rabbitmq
ENV PATH=/usr/lib/rabbitmq/bin:$PATH HOME=/var/lib/rabbitmq LANG=C.UTF-8
USER 10006:10006
ENTRYPOINT ["tini", "--"]
CMD ["rabbitmq-server"]
