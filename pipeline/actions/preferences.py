"""Several typed settings at once, as a form gives them."""

import re
from typing import Any

import yaml
from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.workspace import save_configuration
from pipeline.errors import BadInput
from pipeline.flows.yaml_text import parse_yaml
from pipeline.models import Configuration


@transaction.atomic
def change_settings(values: dict[str, Any], *, by: User) -> Configuration:
    """Keys are `section.name`. What is not among them stays as it is, whoever set it."""
    data = parse_yaml(Configuration.current_text(), "config").data or {}
    for key, value in values.items():
        section, name = key.split(".")
        data[section] = data.get(section, {}) | {name: value}
    try:
        return save_configuration(yaml.safe_dump(data, sort_keys=False, allow_unicode=True), "", by=by)
    except BadInput as error:
        raise BadInput(re.sub(r"^(:\d+)?: ", "", str(error))) from None
