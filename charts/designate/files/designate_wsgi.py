"""Designate's API. Its own entry point for uWSGI passes over the option api_paste_config."""

import logging

from designate.api import wsgi
from oslo_config import cfg


def paste_file() -> str:
    options = cfg.ConfigOpts()
    options.register_opt(cfg.StrOpt("api_paste_config", default="api-paste.ini"), "service:api")
    options([], project="designate")
    return options["service:api"].api_paste_config


wsgi.CONFIG_FILES[0] = paste_file()
application = wsgi.init_application()
# By default only the warnings of keystonemiddleware are logged, which would drop every audit event.
logging.getLogger("keystonemiddleware.audit").setLevel(logging.INFO)
