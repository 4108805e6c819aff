"""The research program, in the shape of `program.md`: typed settings in front matter, then prose."""

import re
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from memory.front_matter import FRONT_MATTER
from pipeline.errors import BadInput
from pipeline.flows.configuration import check_overrides
from pipeline.flows.flow import Flow
from pipeline.flows.yaml_text import parse_yaml
from pipeline.values import StrictValue

MAX_CHARACTERS = 20_000
_HEADING = re.compile(r"^ {0,3}(#+)\s*(.*)$", re.MULTILINE)

Domain = Annotated[str, AfterValidator(lambda text: urlsplit(f"//{text.split('://')[-1]}").hostname or text)]


class SourceRules(StrictValue):
    prefer: tuple[Domain, ...] = ()
    block: tuple[Domain, ...] = ()
    within_days: int | None = Field(default=None, ge=1, le=36_500)


class ProgramSettings(StrictValue):
    thresholds: dict[str, Any] = {}
    sources: SourceRules = SourceRules()


class ResearchProgram(ProgramSettings):
    priorities: str = ""  # For the scout, when it chooses a topic.
    constraints: str = ""  # For every agent.


def parse_program(text: str, origin: str, flows: Sequence[Flow]) -> ResearchProgram:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{origin} is over {MAX_CHARACTERS:,} characters. Agents read it on every call; shorten it.")
    match = FRONT_MATTER.match(text)
    if not match and text.lstrip().startswith("---"):
        raise BadInput(f"{origin}:1: The front matter is never closed. End it with a line of three dashes.")
    # The blank lines keep line numbers true to the file.
    source = parse_yaml("\n" * text.count("\n", 0, match.start("yaml")) + match["yaml"] if match else "", origin)
    settings = source.validated(ProgramSettings)
    check_overrides(settings.thresholds, flows, source, under=("thresholds",))
    priorities, constraints = _split_prose(text[match.end() if match else 0 :])
    return ResearchProgram(**dict(settings), priorities=priorities, constraints=constraints)


def _split_prose(prose: str) -> tuple[str, str]:
    """Sections whose heading says "constraints" are for every agent; the rest guides the choice of topics."""
    priorities: list[str] = []
    constraints: list[str] = []
    inside = 0
    for line in prose.splitlines():
        heading = _HEADING.match(line)
        if heading and (not inside or len(heading[1]) <= inside):
            inside = len(heading[1]) if re.match(r"\W*(\w+ )?constraints?\b", heading[2], re.IGNORECASE) else 0
            if inside:
                continue
        (constraints if inside else priorities).append(line)
    return "\n".join(priorities).strip(), "\n".join(constraints).strip()
