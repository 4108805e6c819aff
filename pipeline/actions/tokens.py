"""API tokens. One acts as its user, with the lower of its own role and the role that its user has now."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pipeline.actions.permissions import require_permission
from pipeline.actions.roles import RIGHTS, Role, give_role, role_of
from pipeline.actions.typed import typed
from pipeline.actions.users import CHANGE, add_user, note_access, people
from pipeline.errors import BadInput, InvalidTransition, NotFound, PensieveError
from pipeline.models.access import Token

MARK = "pensieve_"  # The log hides what begins so, and a secret scanner can know it.
MAX_NAME = 100
RANKS = list(Role)  # Lowest first.
USE_NOTED_EVERY = timedelta(minutes=1)


class BadToken(PensieveError):
    """Unknown, revoked or of a user who is switched off. Which of these is not told."""


@dataclass(frozen=True)
class Issued:
    token: Token
    secret: str  # Stored nowhere.
    change: str  # What became of the user, if anything.


@transaction.atomic
def issue_token(username: str, role: Role, *, name: str = "", promote: bool = False, by: User) -> Issued:
    """Makes the user if there is none. A role above their own is refused, or with `promote` given to them."""
    require_permission(by, "pipeline.add_token")
    name = " ".join(typed(name, "a token's name", MAX_NAME).split())
    if user := people().select_for_update(no_key=True).filter(username=username).first():
        change = _make_room_for(role, user, promote, by)
    else:
        user, change = add_user(username, role, by=by), f"Added {username} as {role}."

    secret = MARK + secrets.token_urlsafe(32)
    token = user.tokens.create(name=name, role=role, digest=_digest(secret), prefix=secret[: len(MARK) + 6])
    note_access(user, f"given the {role} token {token}", by=by)
    return Issued(token, secret, change)


@transaction.atomic
def revoke_token(token_id: int, *, by: User) -> Token:
    require_permission(by, "pipeline.delete_token")
    if not (token := Token.objects.select_for_update().filter(pk=token_id).first()):
        raise NotFound(f"There is no token {token_id}.")
    if token.revoked_at:
        raise InvalidTransition(f"Token {token_id} is already revoked.")

    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    note_access(token.user, f"token {token} revoked", by=by)
    return token


def all_tokens() -> QuerySet[Token]:
    return Token.objects.select_related("user")


def authenticate(secret: str) -> Token:
    """The token, whose `user` has only the rights that it gives. That copy of the user must never be saved."""
    token = all_tokens().filter(digest=_digest(secret.strip())).first()
    own = role_of(token.user) if token and not token.revoked_at and token.user.is_active else None
    if not token or not own:
        raise BadToken("The token is unknown or no longer valid. Ask an admin for one: pensieve token USER --role ROLE")

    _note_use(token)
    token.role = role = min(own, Role(token.role), key=RANKS.index)
    token.user.is_superuser = role == Role.ADMIN
    vars(token.user)["_rights"] = RIGHTS.get(role, set())
    return token


def acting_role(user: User) -> Role:
    """Of the user that `authenticate` gave."""
    return Role.ADMIN if user.is_superuser else max(map(least_role, user.get_all_permissions()), key=RANKS.index)


def least_role(permission: str) -> Role:
    return next((role for role in RIGHTS if permission in RIGHTS[role]), Role.ADMIN)


def _make_room_for(role: Role, user: User, promote: bool, by: User) -> str:
    if not user.is_active:
        raise BadInput(f"{user} is switched off, so a token of theirs would not work. Switch them on first.")
    own = role_of(user)
    if own and RANKS.index(own) >= RANKS.index(role):
        return "" if own == role else f"{user} stays {own}. Only this token is limited to {role}."
    if not promote:
        raise BadInput(f"{user}'s role is {own or 'none'}. Choose no higher one, or change theirs first.")

    require_permission(by, CHANGE)
    older = user.tokens.filter(revoked_at=None)  # One from before a demotion would otherwise rise with its user.
    if own:
        older.filter(role__in=RANKS[RANKS.index(own) :]).update(role=own)
    else:
        older.update(revoked_at=timezone.now())
    give_role(user, role)
    note_access(user, f"made {role}", by=by)
    return f"{user} was {own or 'without a role'} and is now {role}, at the desk too. Their other tokens gain nothing."


def _note_use(token: Token) -> None:
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > USE_NOTED_EVERY:
        token.last_used_at = now
        Token.objects.filter(pk=token.pk).update(last_used_at=now)


def _digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits, which no list of guesses holds."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
