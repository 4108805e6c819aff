"""Commands such as `/write <TOPIC>`, which choose a flow from the first word of a brief."""

import re

_TRIGGER = re.compile(r"/\w[\w-]*( <[\w-]+>)*")


def trigger_problem(trigger: str) -> str:
    if _TRIGGER.fullmatch(trigger):
        return ""
    return f"'{trigger}' is not a trigger. Write a command and its argument, such as '/write <TOPIC>'."


def command_of(text: str) -> str:
    return "".join(text.split(maxsplit=1)[:1]).lower()


def brief_after(triggers: tuple[str, ...], text: str) -> str | None:
    """What follows the command, if `text` starts with one of these."""
    if command_of(text) not in map(command_of, triggers):
        return None
    return "".join(text.split(maxsplit=1)[1:]).strip()
