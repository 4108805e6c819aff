"""Where the desk is reached."""

from urllib.parse import urlsplit

from pensieve.settings.core import environment

DESK_URL = environment.pensieve_url.rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [urlsplit(DESK_URL).hostname])]
MAIL_EDITORS = False
