from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from pipeline.errors import BadInput
from pipeline.models.access import OPERATOR, SCHEDULER

MAX_TYPED = 20_000


def require_permission(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied(f"{user} may not do this. Ask an admin for a role that may.")


def require_words(text: str, what: str) -> str:
    """The audit trail is of no use if its entries can be blank."""
    if not (text := typed(text, what)):
        raise BadInput(f"Give {what}.")
    return text


def typed(text: str, what: str, limit: int = MAX_TYPED) -> str:
    if len(text) > limit:
        raise BadInput(f"That is over {limit:,} characters, which is too long for {what}. Shorten it.")
    return storable(text).strip()


def storable(text: str) -> str:
    """As a database can keep it, with a browser's line ends made plain."""
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n").removeprefix("\ufeff")


def operator() -> User:
    """Whoever runs commands on the machine. It has an admin's rights and no password."""
    return _built_in(OPERATOR)


def scheduler() -> User:
    return _built_in(SCHEDULER)


def _built_in(name: str) -> User:
    return User.objects.get_or_create(username=name, defaults={"is_superuser": True, "password": make_password(None)})[
        0
    ]
