"""People's accounts. They are switched off and never deleted, because the audit trail names them."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from pipeline.actions.permissions import require_permission
from pipeline.actions.roles import Role, give_role, role_of
from pipeline.actions.typed import typed
from pipeline.errors import BadInput, InvalidTransition
from pipeline.models import Event
from pipeline.models.access import BUILT_IN
from pipeline.wording import suggestion

CHANGE = "auth.change_user"
MAX_BYLINE = 150


def people() -> QuerySet[User]:
    return User.objects.exclude(username__in=BUILT_IN)


def admins_who_can_sign_in() -> QuerySet[User]:
    admins = people().filter(is_superuser=True, is_staff=True, is_active=True)
    return admins.exclude(password="").exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def find_person(name: str) -> User:
    _refuse_built_in(name)
    if person := people().filter(username=name).first():
        return person
    if names := list(people().values_list("username", flat=True)):
        raise BadInput(f"There is no user '{name}'. {suggestion(name, names)}")
    raise BadInput("There are no users yet. `pensieve serve` prints a link that sets up the first.")


@transaction.atomic
def add_user(name: str, role: Role, *, email: str = "", by: User) -> User:
    """The account has no password until its owner follows a sign-in link."""
    require_permission(by, "auth.add_user")
    _refuse_built_in(name)
    if User.objects.filter(username__iexact=name).exists():
        raise BadInput(f"There is already a user named '{name}'. Choose another name.")
    person = User(username=name, email=email, password=make_password(None))
    _save_checked(person)
    give_role(person, role)
    note_access(person, f"added as {role}", by=by)
    return person


@transaction.atomic
def change_user(user_id: int, *, role: Role, email: str, active: bool, byline: str | None = None, by: User) -> User:
    require_permission(by, CHANGE)
    # All are locked, so that two admins cannot each remove the other.
    admins = list(admins_who_can_sign_in().select_for_update(no_key=True).order_by("pk"))
    person = people().select_for_update(no_key=True).get(pk=user_id)
    if admins == [person] and not (active and role == Role.ADMIN):
        raise InvalidTransition(f"{person} is the last admin who can sign in. Make someone else an admin first.")

    byline = person.get_full_name() if byline is None else " ".join(typed(byline, "a byline", MAX_BYLINE).split())
    changes = {
        f"made {role}": role != role_of(person),
        "switched on" if active else "switched off": active != person.is_active,
        "e-mail address changed": email != person.email,
        "byline changed": byline != person.get_full_name(),
    }
    person.first_name, person.last_name = byline, ""  # Not every name has two parts.
    person.email, person.is_active = email, active
    _save_checked(person)
    give_role(person, role)
    if made := [change for change, happened in changes.items() if happened]:
        note_access(person, ", ".join(made), by=by)
    return person


def note_access(person: User, change: str, *, by: User) -> None:
    Event.objects.create(kind=Event.Kind.ACCESS_CHANGED, actor=by, subject=f"{person}: {change}")


def _refuse_built_in(name: str) -> None:
    if name.lower() in BUILT_IN:
        raise BadInput(f"'{name}' is a built-in account, which cannot sign in. Choose another name.")


def _save_checked(person: User) -> None:
    try:
        person.full_clean(exclude=["password"])
    except ValidationError as error:
        raise BadInput(" ".join(error.messages)) from None
    person.save()
