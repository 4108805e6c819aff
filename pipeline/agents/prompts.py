from datetime import date
from pathlib import Path

from jinja2 import DictLoader, StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pipeline.errors import BadInput
from pipeline.flows.flow import Flow

HOUSE_RULES = (Path(__file__).parent / "house_rules.md").read_text(encoding="utf-8")


def system_prompt(flow: Flow, name: str, *, today: date, constraints: str) -> str:
    """An agent's own prompt, then what holds for every agent."""
    templates = ImmutableSandboxedEnvironment(loader=DictLoader(flow.files), undefined=StrictUndefined)
    try:
        own = templates.get_template(name).render(flow.values)
    except TemplateError as error:
        raise BadInput(f"The prompt {name} cannot be filled in: {error}. Mend it, and start a new run.") from None
    rules = templates.from_string(HOUSE_RULES).render(today=f"{today.day} {today:%B %Y}", constraints=constraints)
    return f"{own.strip()}\n\n{rules.strip()}"
