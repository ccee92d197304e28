# mod_wsgi loads a file, and Keystone ships only a module.
from keystone.wsgi.api import application  # noqa: F401
