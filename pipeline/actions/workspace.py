"""Changes to what steers every run. Runs under way keep the program and flow that they started with."""

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission, require_words
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, builtin_paths
from pipeline.flows.configuration import parse_config, with_setting
from pipeline.flows.flow import Flow
from pipeline.flows.program import parse_program
from pipeline.models import Configuration, Event, Program, Topic

MAX_TITLE = 200


@transaction.atomic
def save_program(text: str, origin: str, *, by: User) -> Program:
    require_permission(by, "pipeline.add_program")
    data = parse_program(text, origin, _flows()).model_dump(mode="json")
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject="program")
    return Program.objects.create(text=text, data=data, author=by)


@transaction.atomic
def save_configuration(text: str, origin: str, *, by: User) -> Configuration:
    require_permission(by, "pipeline.add_configuration")
    data = parse_config(text, origin, _flows()).model_dump(mode="json", exclude_unset=True)
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject="configuration")
    return Configuration.objects.create(text=text, data=data, author=by)


@transaction.atomic
def change_setting(key: str, value: str, *, by: User) -> Configuration:
    try:
        return save_configuration(with_setting(Configuration.current_text(), key, value), "", by=by)
    except BadInput as error:
        raise BadInput(str(error).partition(": ")[2]) from None  # A line number would point into no file.


@transaction.atomic
def add_topic(title: str, *, notes: str = "", tier: int = 2, by: User) -> Topic:
    require_permission(by, "pipeline.add_topic")
    title = require_words(title, "the topic a title")
    if len(title) > MAX_TITLE:
        raise BadInput(f"A title may have {MAX_TITLE} characters. Put the rest in the notes.")
    if tier not in (1, 2, 3):
        raise BadInput(f"There is no tier {tier}. Choose 1, 2 or 3.")
    Event.objects.create(kind=Event.Kind.TOPIC_ADDED, actor=by, subject=title)
    return Topic.objects.create(title=title, notes=notes, tier=tier, proposed_by=by)


def _flows() -> list[Flow]:
    return [builtin_flow(name) for name in builtin_paths()]
