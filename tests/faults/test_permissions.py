"""The desk and the API have checks of their own, which would hide an action that had lost its."""

import inspect
import pkgutil
from importlib import import_module

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from pipeline import actions
from pipeline.actions.roles import Role
from tests.support.people import person

# Any other action is the admin's alone.
RESEARCHERS = {"inject_topic"}
EDITORS = {
    *("start_run", "start_check", "start_daily_run_now", "start_topic", "change_tier", "drop_topic"),
    *("resume_run", "execute_next", "execute_all", "pause_run", "cancel_run", "retry_stage", "interrupt_run"),
    *("approve_run", "send_back_run", "cut_failing_claims", "research_failing_claims", "vouch", "withdraw_vouch"),
    *("edit_artifact", "restore_version", "lock_paragraph", "add_sources", "make_source_public"),
    *("reword_sentence", "cut_sentence", "cite_source", "audit_again"),
    *("publish_run", "describe_post", "set_publication_time", "share_preview"),
    *("withdraw_post", "republish_post", "correct_post", "deploy_post", "dismiss_finding"),
    *("add_entry", "edit_entry", "move_entry", "pin_entry", "approve_entry", "forget_entry"),
    *("add_note", "edit_note", "move_note", "restore_note", "approve_note", "forget_note"),
    *("export_memory", "import_memory"),
}
ANYONES = {"change_password", "find_entry", "find_note", "note_text"}  # They reach only what is the caller's to see.
PARTS = {"attach", "begin_publication", "note_access", "open_run", "write_variables"}  # Their callers check.
ARGUMENTS = {
    "change_setting": {"key": "budget.run", "value": "5"},
    "change_settings": {"values": {}},
    "issue_token": {"username": "editor", "role": Role.EDITOR},  # A new user would be refused by `add_user` anyway.
}


def every_action():
    for found in pkgutil.iter_modules(actions.__path__):
        module = import_module(f"{actions.__name__}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_public = function.__module__ == module.__name__ and not name.startswith("_")
            if is_public and "by" in inspect.signature(function).parameters and name not in ANYONES | PARTS:
                yield name, function


def is_refused(name, action, user):
    """The permission comes first, so the other arguments need not make sense."""
    parameters = inspect.signature(action).parameters.values()
    arguments = {each.name: None for each in parameters if each.default is each.empty} | ARGUMENTS.get(name, {})
    with pytest.raises(Exception) as refusal:
        action(**arguments | {"by": user})
    return refusal.type is PermissionDenied


def test_every_action_refuses_the_role_below_its_own(db):
    nobody, researcher, editor = User.objects.create_user("nobody"), person("researcher"), person("editor")
    below = dict.fromkeys(RESEARCHERS, nobody) | dict.fromkeys(EDITORS, researcher)
    found = dict(every_action())

    assert set(below) < set(found)
    assert [name for name, action in found.items() if not is_refused(name, action, below.get(name, editor))] == []
