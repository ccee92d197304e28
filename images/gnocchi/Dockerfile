ARG PARENT=localhost/windlass/service-base:2025.1
FROM ${PARENT}
# The service's major version in the release on the tag.
ARG VERSION=4
# Gnocchi 4.7 would log its whole config, with the passwords, whenever it starts.
RUN install-service gnocchi 10022 "$VERSION" python3-gnocchi python3-rados \
 && cd /usr/lib/python3/dist-packages/gnocchi \
 && sed -i 's/conf.__dict__ if conf else None/"hidden"/' service.py rest/app.py \
 && ! grep -r --include='*.py' 'conf\.__dict__' .
# Gnocchi 4.6 uses Metric.resource, which SQLAlchemy adds only at a process's first query. A new API worker would fail to look up a metric.
RUN echo 'sqlalchemy.orm.configure_mappers()' >>/usr/lib/python3/dist-packages/gnocchi/indexer/sqlalchemy_base.py \
 && python3 -c 'from gnocchi.indexer.sqlalchemy import Metric; Metric.resource'
USER 10022:10022
