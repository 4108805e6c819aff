"""Changes to what steers every run. Runs under way keep the program and flow that they started with."""

import re
from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.flows import all_flows, find_flow
from pipeline.actions.permissions import require_permission
from pipeline.actions.users import find_person
from pipeline.errors import BadInput
from pipeline.flows.conditions import Scalar, literal
from pipeline.flows.configuration import parse_config, with_settings
from pipeline.flows.program import parse_program
from pipeline.models import Configuration, Event, Program


@transaction.atomic
def save_program(text: str, origin: str, *, by: User) -> Program:
    require_permission(by, "pipeline.add_program")
    data = parse_program(text, origin, all_flows()).model_dump(mode="json")
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject="program")
    return Program.objects.create(text=text, data=data, author=by)


@transaction.atomic
def save_configuration(text: str, origin: str, *, by: User) -> Configuration:
    require_permission(by, "pipeline.add_configuration")
    config = parse_config(text, origin, all_flows())
    daily = find_flow(config.schedule.flow)
    if daily.needs_brief:
        raise BadInput(f"{origin}: schedule.flow must be able to choose its own topic, and {daily.name} cannot.")
    if config.schedule.preset:
        config.preset_overrides(daily, config.schedule.preset)
    if config.schedule.owner:
        _require_person(config.schedule.owner, origin)
    data = config.model_dump(mode="json", exclude_unset=True)
    Event.objects.create(kind=Event.Kind.SETTINGS_CHANGED, actor=by, subject="configuration")
    return Configuration.objects.create(text=text, data=data, author=by)


def change_setting(key: str, value: str, *, by: User) -> Configuration:
    """As it was typed: `7` is a number, and `true` a switch."""
    return change_settings({key: literal(value)}, by=by)


@transaction.atomic
def change_settings(values: Mapping[str, Scalar], *, by: User) -> Configuration:
    """What is not among these dotted keys stays as it is, whoever set it."""
    try:
        return save_configuration(with_settings(Configuration.current_text(), values), "", by=by)
    except BadInput as error:
        raise BadInput(re.sub(r"^(:\d+)?: ", "", str(error))) from None  # A line number would point into no file.


def _require_person(name: str, origin: str) -> None:
    try:
        find_person(name)
    except BadInput as error:
        raise BadInput(f"{origin}: schedule.owner: {error}") from None
