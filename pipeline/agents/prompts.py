from datetime import date
from functools import lru_cache
from pathlib import Path

from jinja2 import DictLoader, StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from memory.prompts import cellar_block, identity_section
from memory.recollection import Recollection
from pipeline.agents.briefing import Briefing
from pipeline.errors import BadInput
from pipeline.flows.flow import Flow
from pipeline.flows.templates import joined

HOUSE_RULES = ImmutableSandboxedEnvironment(undefined=StrictUndefined).from_string(
    (Path(__file__).parent / "house_rules.md").read_text(encoding="utf-8")
)


def own_prompt(flow: Flow, name: str) -> str:
    try:
        return joined(_templates(tuple(flow.files.items())).get_template(name).generate(flow.values), name).strip()
    except (TemplateError, TypeError, SyntaxError) as error:
        raise BadInput(f"The prompt {name} cannot be filled in: {error}. Mend it, and start a new run.") from None


def system_prompt(own: str, briefing: Briefing, memory: Recollection, today: date, constraints: str) -> str:
    """The Cellar, the agent's own prompt, the author's voice, and then what holds for every agent."""
    day = f"{today.day} {today:%B %Y}"
    rules = HOUSE_RULES.render(today=day, constraints=constraints, briefing=briefing, memory=memory)
    parts = [cellar_block(memory.cellar), own, identity_section(memory), rules]
    return "\n\n".join(part.strip() for part in parts if part)


@lru_cache(maxsize=32)
def _templates(files: tuple[tuple[str, str], ...]) -> ImmutableSandboxedEnvironment:
    return ImmutableSandboxedEnvironment(loader=DictLoader(dict(files)), undefined=StrictUndefined)
