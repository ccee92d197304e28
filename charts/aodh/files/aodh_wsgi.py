"""Aodh's API as a module, which Aodh 20 lacks."""

from aodh.api import app

application = app.build_wsgi_app(argv=[])
