"""A model's key that is saved in `.env` takes effect in processes that are already running."""

import logging
import threading
from importlib import reload
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse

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
    """Only the models and search are read again. A file that cannot be used leaves them as they were."""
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


def fresh_services(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        refresh_services()
        return respond(request)

    return middleware
