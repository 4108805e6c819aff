"""Who may do what. A role is a group, and its rights are fixed here so that they cannot drift from the manual."""

from enum import StrEnum
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import Group, User


class Role(StrEnum):
    RESEARCHER = "researcher"
    EDITOR = "editor"
    ADMIN = "admin"  # A superuser, who has every right.


RESEARCHER_RIGHTS = {"pipeline.add_topic", "pipeline.view_topic"}
EDITOR_RIGHTS = RESEARCHER_RIGHTS | {
    *("pipeline.add_run", "pipeline.view_run", "pipeline.control_run", "pipeline.view_stage", "pipeline.view_event"),
    *("pipeline.add_artifact", "pipeline.change_topic", "pipeline.delete_topic"),
    *("pipeline.view_program", "pipeline.view_storedflow"),
    *("memory.view_entry", "memory.change_entry", "memory.view_note", "memory.change_note"),
    *("publishing.view_publication", "publishing.change_publication"),
}
RIGHTS = {Role.RESEARCHER: RESEARCHER_RIGHTS, Role.EDITOR: EDITOR_RIGHTS}


class RoleBackend(ModelBackend):
    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if not user_obj.is_active or obj is not None:
            return set()
        if not hasattr(user_obj, "_rights"):  # A page asks dozens of times.
            role = role_of(user_obj)
            user_obj._rights = RIGHTS.get(role, set()) if role else set()
        return set(user_obj._rights)


def role_of(user: User) -> Role | None:
    if user.is_superuser:
        return Role.ADMIN
    groups = {group.name for group in user.groups.all()}
    return next((role for role in (Role.EDITOR, Role.RESEARCHER) if role in groups), None)


def give_role(user: User, role: Role) -> None:
    user.is_staff, user.is_superuser = True, role == Role.ADMIN
    user.save(update_fields=["is_staff", "is_superuser"])
    user.groups.set([] if role == Role.ADMIN else [Group.objects.get_or_create(name=role.value)[0]])
    vars(user).pop("_rights", None)
