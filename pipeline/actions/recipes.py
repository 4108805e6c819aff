"""A recipe is the `recipe.json` that a finished run left. A new run of the same flow can start from it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pipeline.errors import BadInput
from pipeline.flows.endings import RECIPE, STARTING_RECIPE
from pipeline.flows.flow import Flow
from pipeline.models import Artifact, Run
from pipeline.wording import suggestion


@dataclass(frozen=True)
class Recipe:
    run_id: int
    flow: str
    name: str
    text: str
    parameters: dict[str, Any]


def recipes(limit: int | None = None, **of_runs: Any) -> list[Recipe]:
    """Newest first. An offline run leaves none, since nobody thought about it."""
    wanted = {"status": Run.Status.COMPLETED, "offline": False, **of_runs}
    found = Artifact.objects.current().filter(name=RECIPE, **{f"project__runs__{key}": wanted[key] for key in wanted})
    rows = found.order_by("-pk").values_list("project__runs", "project__flow", "text", "project__parameters")
    return [
        Recipe(run_id, flow, _name_in(text), text, _shape_of(parameters))
        for run_id, flow, text, parameters in rows[:limit]
    ]


def find_recipe(name_or_run: str, flow: Flow) -> Recipe:
    if not takes_recipes(flow):
        raise BadInput(f"The {flow.name} flow takes no recipe.")
    known = recipes(flow=flow.name)
    wanted = name_or_run.strip().casefold()
    for recipe in known:
        if wanted in (str(recipe.run_id), recipe.name.casefold()):
            return recipe
    raise BadInput(f"There is no recipe '{name_or_run}'. {suggestion(wanted, [each.name for each in known[:50]])}")


def takes_recipes(flow: Flow) -> bool:
    return any(STARTING_RECIPE in wanted.names for step in flow.steps for wanted in step.reads)


def _shape_of(parameters: dict[str, Any]) -> dict[str, Any]:
    """What a project was for, and what was known then, do not carry over to the next."""
    return {name: value for name, value in parameters.items() if name not in ("goal", "context")}


def _name_in(recipe: str) -> str:
    """A workspace's own flow may leave any text under a recipe's file name."""
    with suppress(ValueError, AttributeError):
        return str(json.loads(recipe).get("recipe_name", ""))
    return ""
