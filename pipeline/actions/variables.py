"""How the desk changes the workspace's `.env`."""

import os
import re

import dotenv
from django.conf import settings
from django.contrib.auth.models import User
from filelock import FileLock

from pipeline.errors import BadInput, PensieveError
from pipeline.models import Event

CHANGE = "pipeline.add_configuration"
# No line break, which would add a variable, and no dollar sign, which would be replaced by one.
PLAIN = re.compile(r"[\w.~+/=:@-]{1,1000}", re.ASCII)


def require_key(key: str) -> None:
    if not PLAIN.fullmatch(key):
        raise BadInput("That holds a space or a character that no key has. Copy the key again.")


def require_changeable(variables: dict[str, str]) -> None:
    if fixed := [name for name in variables if os.environ.get(name)]:
        raise BadInput(f"{fixed[0]} is set in the server's environment, which outranks .env. Change it there.")


def write_variables(variables: dict[str, str], by: User) -> None:
    """The audit trail gets their names and never their values."""
    file = settings.WORKSPACE / ".env"
    try:
        with FileLock(settings.WORKSPACE / "locks" / "env.lock"):
            file.touch(mode=0o600)
            file.chmod(0o600)
            for name, value in variables.items():
                dotenv.set_key(file, name, value, quote_mode="never", follow_symlinks=True)
    except OSError as error:
        raise PensieveError(f"The workspace's .env cannot be written: {error.strerror}. Check who owns it.") from None
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject=", ".join(variables))
