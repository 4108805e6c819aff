"""One-time links, the only way to a first or forgotten password. Tokens travel in the query, which is not logged."""

from axes.utils import reset
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse

from pipeline.actions.permissions import operator, require_permission
from pipeline.actions.roles import Role
from pipeline.actions.users import CHANGE, add_user, admins_who_can_sign_in, change_user, note_access, people
from pipeline.errors import BadInput, InvalidTransition

SET_UP = "pensieve.set-up"
SPENT = "This link has been used, or it has expired."


def set_up_path() -> str:
    """Empty once an admin can sign in."""
    if admins_who_can_sign_in().exists():
        return ""
    return reverse("admin:set_up", query={"token": signing.dumps(SET_UP, salt=SET_UP)})


def may_set_up(token: str) -> bool:
    try:
        signing.loads(token, salt=SET_UP, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except signing.BadSignature:
        return False
    return not admins_who_can_sign_in().exists()


@transaction.atomic
def set_up_admin(token: str, name: str, password: str) -> User:
    by = User.objects.select_for_update(no_key=True).get(pk=operator().pk)  # One use of the link at a time.
    if not may_set_up(token):
        raise InvalidTransition(SPENT)
    known = people().filter(username=name).first()
    if known and not known.has_usable_password():  # Made for an API token, say.
        admin = change_user(known.pk, role=Role.ADMIN, email=known.email, active=True, by=by)
    else:
        admin = add_user(name, Role.ADMIN, by=by)
    return _set_password(admin, password)


@transaction.atomic
def issue_link(user_id: int, *, by: User) -> str:
    """Its path. It stops working once the person signs in or changes their password."""
    require_permission(by, CHANGE)
    person = people().get(pk=user_id)
    if not person.is_active:
        raise InvalidTransition(f"The account of {person} is switched off. Switch it on first.")
    if not person.is_staff:
        raise InvalidTransition(f"{person} has no role. Give them one first.")
    note_access(person, "sign-in link made", by=by)
    query = {"user": person.username, "token": default_token_generator.make_token(person)}
    return reverse("admin:choose_password", query=query)


def holder_of(name: str, token: str) -> User | None:
    person = people().filter(username=name.replace("\0", ""), is_active=True).first()
    return person if default_token_generator.check_token(person, token) else None


@transaction.atomic
def use_link(name: str, token: str, password: str) -> User:
    list(people().select_for_update(no_key=True).filter(username=name))  # One use of the link at a time.
    if not (person := holder_of(name, token)):
        raise InvalidTransition(SPENT)
    return _set_password(person, password)


@transaction.atomic
def change_password(old: str, new: str, *, by: User) -> User:
    if not by.check_password(old):
        raise BadInput("That is not your present password. Type it again.")
    return _set_password(by, new)


def _set_password(person: User, password: str) -> User:
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise BadInput(" ".join(error.messages)) from None
    person.set_password(password)
    person.save(update_fields=["password"])
    reset(username=person.username)
    note_access(person, "password chosen", by=person)
    return person
