"""The check that every action begins with, and the accounts that act when no person does."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from pipeline.models.access import OPERATOR, SCHEDULER


def require_permission(user: User, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied(f"{user} may not do this. Ask an admin for a role that may.")


def operator() -> User:
    """Whoever runs commands on the machine. It has an admin's rights and no password."""
    return _built_in(OPERATOR)


def scheduler() -> User:
    return _built_in(SCHEDULER)


def _built_in(name: str) -> User:
    defaults = {"is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]
