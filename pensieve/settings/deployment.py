"""Where the desk is reached, and how it sends mail."""

from typing import Any
from urllib.parse import unquote, urlsplit

from pensieve.environment import MAIL_PORTS
from pensieve.settings.core import environment
from pipeline.errors import BadInput

DESK_URL = environment.pensieve_url
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [DESK_URL] if DESK_URL else []
if _host := urlsplit(DESK_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)

_https = DESK_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_SSL_HOST = urlsplit(DESK_URL).netloc or None
SECURE_REDIRECT_EXEMPT = [r"^health/"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SILENCED_SYSTEM_CHECKS: list[str] = [
    "security.W002",  # X-Frame-Options. The content security policy has `frame-ancestors`, which replaces it.
    "security.W005",  # HSTS on every subdomain, and
    "security.W021",  # in browsers' preload lists. Both are for the domain's owner to decide.
]

# For waitress, which drops forwarded headers from all but a trusted proxy. Without them, PENSIEVE_URL gives the scheme.
PROXY_OPTIONS: dict[str, Any] = {"url_scheme": "https" if _https else "http"}
if environment.pensieve_trusted_proxy:
    PROXY_OPTIONS["trusted_proxy"] = environment.pensieve_trusted_proxy
    PROXY_OPTIONS["trusted_proxy_headers"] = "x-forwarded-for x-forwarded-proto"

MAIL_EDITORS = bool(environment.pensieve_mail_url)
if MAIL_EDITORS:
    if not (environment.pensieve_mail_from and DESK_URL):
        raise BadInput("Mail needs a sender and an address to link to. Set PENSIEVE_MAIL_FROM and PENSIEVE_URL too.")
    _server = urlsplit(environment.pensieve_mail_url)
    _smtp = {
        "host": _server.hostname,
        "port": _server.port or MAIL_PORTS[_server.scheme],
        "username": unquote(_server.username or ""),
        "password": unquote(_server.password or ""),
        "use_tls": _server.scheme == "smtp",
        "use_ssl": _server.scheme == "smtps",
        "timeout": 10,
    }
    MAILERS = {"default": {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": _smtp}}
    DEFAULT_FROM_EMAIL = environment.pensieve_mail_from
