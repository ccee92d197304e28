"""Horizon as uWSGI loads it, once before it forks."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.test import Client


def _try_login_page() -> None:
    """Ends a pod whose settings load but do not work. It also loads the code and templates for all workers."""
    client = Client(raise_request_exception=False)
    response = client.get(settings.LOGIN_URL, secure=True, HTTP_HOST=settings.WINDLASS_PUBLIC_HOST)
    if response.status_code >= 400:
        cause = f" ({response.exc_info[0].__name__})" if response.exc_info else ""
        raise SystemExit(
            f"https://{settings.WINDLASS_PUBLIC_HOST}{settings.LOGIN_URL} would answer "
            f"{response.status_code}{cause} with these settings; check spec.extraSettings"
        )


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    # The kubelet asks by the pod's address, which ALLOWED_HOSTS would refuse.
    if environ["PATH_INFO"] == "/healthcheck":
        start_response("200 OK", [("Content-Type", "text/plain"), ("Content-Length", "2")])
        return [b"OK"]
    return _horizon(environ, start_response)


_horizon = get_wsgi_application()
_try_login_page()
