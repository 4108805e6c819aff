"""What the desk saves in `.env` takes effect in processes that are already running."""

import logging
import threading
from dataclasses import replace
from importlib import reload
from pathlib import Path

from django.conf import settings
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django_q.signals import pre_execute

from pensieve.environment import read_environment
from pensieve.policy import View
from pensieve.settings import core, services
from pipeline.errors import PensieveError
from publishing.errors import PublishingError

logger = logging.getLogger(__name__)


def _saved_at(home: Path) -> int:
    file = home / ".env"
    return file.stat().st_mtime_ns if file.exists() else 0


_last_read = {settings.WORKSPACE: _saved_at(settings.WORKSPACE)}
_reading = threading.Lock()


def refresh_services() -> None:
    """Only the models, search and the site's address are read again. An unusable file leaves them as they were."""
    home = settings.WORKSPACE
    with _reading:
        if (saved_at := _saved_at(home)) == _last_read.get(home, 0):
            return
        _last_read[home] = saved_at
        try:
            core.environment = read_environment(home)
            reload(services)
        except (PensieveError, PublishingError) as error:
            logger.error("The changes to .env are not used: %s", error)
            return
        settings.MODELS, settings.SEARCH = services.MODELS, services.SEARCH
        settings.SITE = replace(settings.SITE, url=services.SITE.url)


@receiver(pre_execute)
def _before_a_task(**_: object) -> None:
    """A worker is restarted for new models or search, but the site's address is not worth its calls in flight."""
    refresh_services()


def fresh_services(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        refresh_services()
        return respond(request)

    return middleware
