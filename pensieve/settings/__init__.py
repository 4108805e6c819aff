"""Django's settings, all derived from the environment. `docs/configuration.md` lists the variables."""

from pensieve.settings.core import *  # noqa: F403
from pensieve.settings.deployment import *  # noqa: F403
from pensieve.settings.services import *  # noqa: F403
from pensieve.settings.web import *  # noqa: F403
