from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from pipeline.errors import BadInput

OPERATOR = "operator"


def require_permission(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied(f"{user} may not do this. Ask an admin for a role that may.")


def require_words(text: str, what: str) -> str:
    """The audit trail is of no use if its entries can be blank."""
    if not text.strip():
        raise BadInput(f"Give {what}.")
    return text.strip()


def operator() -> User:
    """Whoever runs commands on the machine. It has an admin's rights and no password."""
    return User.objects.get_or_create(
        username=OPERATOR, defaults={"is_superuser": True, "password": make_password(None)}
    )[0]
