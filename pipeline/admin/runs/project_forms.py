"""The form for a new project: what every flow needs, and for each flow its own options."""

from collections.abc import Iterator
from typing import Any

from django import forms

from pipeline.actions.recipes import recipes, takes_recipes
from pipeline.admin.forms import BudgetField, SourcesForm, text_of
from pipeline.errors import BadInput
from pipeline.flows.configuration import Config, configured
from pipeline.flows.describing import title_of
from pipeline.flows.flow import Flow, Parameter, PauseMode
from pipeline.flows.kinds import KINDS

RECIPES_OFFERED = 30
PAUSES = {
    PauseMode.NONE: "Never",
    PauseMode.AFTER_EACH_STAGE: "After each stage",
    PauseMode.AFTER_EACH_ITERATION: "After each iteration",
}
_OF_THE_STEPS = {name for kind in KINDS.values() for name in kind.parameters}


class ProjectForm(SourcesForm):
    flow = forms.ChoiceField()
    brief = forms.CharField(
        required=False,
        widget=forms.Textarea(
            {"rows": 5, "autofocus": True, "placeholder": "What is the article about, and for whom?"}
        ),
    )
    draft = forms.CharField(
        label="Your draft, in Markdown", required=False, widget=forms.Textarea({"rows": 8, "class": "code"})
    )
    draft_file = forms.FileField(
        label="Or its file", required=False, widget=forms.FileInput({"accept": ".md,.markdown,.mdx,.txt"})
    )
    budget = BudgetField(help_text="The run stops and asks before it spends more.")
    no_web = forms.BooleanField(label="Use only my sources, and not the web", required=False)
    offline = forms.BooleanField(
        label="Run offline, as a preview",
        required=False,
        help_text="No model is asked, and nothing reaches the live site.",
    )

    def __init__(self, *given: Any, flows: list[Flow], **options: Any) -> None:
        super().__init__(*given, **options)
        self.fields["flow"] = forms.ChoiceField(choices=[(flow.name, flow.name) for flow in flows])

    def own_draft(self) -> str:
        typed, file = self.cleaned_data["draft"], self.cleaned_data["draft_file"]
        if typed and file:
            raise BadInput("Give your draft once: paste it, or choose its file.")
        return text_of(file) if file else str(typed)


class OptionsForm(forms.Form):
    """An option that is left empty is not sent, so a preset or a recipe can still set it."""

    def __init__(self, data: Any, flow: Flow, config: Config, thresholds: dict[str, Any], recipe: str = "") -> None:
        super().__init__(data, prefix=flow.name)
        self.flow = configured(flow, config, thresholds, "", {})
        self.budget = config.budget.run if flow.budget_usd is None else flow.budget_usd
        if presets := list(_presets(flow, config)):
            self.fields["preset"] = forms.ChoiceField(required=False, choices=[("", "None"), *presets])
        if takes_recipes(flow) and (known := _recipes(flow, self.data.get(self.add_prefix("recipe"), recipe))):
            self.fields["recipe"] = forms.ChoiceField(
                label="Start from a recipe",
                required=False,
                initial=recipe,
                choices=[("", "None"), *known],
                help_text="Its type and tone take the place of the defaults below.",
            )
        for name, parameter in self.flow.parameters.items():
            self.fields[f"set-{name}"] = _field(name, parameter)
        pauses = [("", f"Default: {PAUSES[self.flow.pause_mode].lower()}"), *PAUSES.items()]
        self.fields["pause_mode"] = forms.ChoiceField(label="Pause for me", required=False, choices=pauses)

    def main_fields(self) -> list[forms.BoundField]:
        """Those that say what to write. The others are thresholds and mechanics."""
        own = [name for name, value in self.flow.values.items() if isinstance(value, str) and name not in _OF_THE_STEPS]
        return [field for field in self if field.name in ("preset", "recipe", *(f"set-{name}" for name in own))]

    def other_fields(self) -> list[forms.BoundField]:
        main = self.main_fields()
        return [field for field in self if field not in main]

    def commissioned(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        return {
            "preset": given.get("preset", ""),
            "recipe": given.get("recipe", ""),
            "pause_mode": PauseMode(given["pause_mode"]) if "pause_mode" in given else None,
            "parameters": {name.removeprefix("set-"): given[name] for name in given if name.startswith("set-")},
        }


def _presets(flow: Flow, config: Config) -> Iterator[tuple[str, str]]:
    for name, preset in (flow.presets | config.presets).items():
        try:
            configured(flow, config, {}, name, {})
        except BadInput:  # One of the workspace's, for another flow.
            continue
        yield name, f"{title_of(name)}: {preset.description}".removesuffix(": ")


def _recipes(flow: Flow, chosen: str) -> list[tuple[str, str]]:
    offered = recipes(RECIPES_OFFERED, flow=flow.name)
    if chosen.isdecimal() and len(chosen) < 10:
        offered += recipes(flow=flow.name, pk=int(chosen))
    return list({str(each.run_id): f"{each.name[:100]} (run {each.run_id})" for each in offered}.items())


def _field(name: str, parameter: Parameter) -> forms.Field:
    usual: dict[str, Any] = {"label": title_of(name), "help_text": parameter.description, "required": False}
    value, bounds = parameter.value, {"min_value": parameter.minimum, "max_value": parameter.maximum}
    if isinstance(value, bool):
        choices = [("", f"Default: {'yes' if value else 'no'}"), ("true", "Yes"), ("false", "No")]
        return forms.ChoiceField(choices=choices, **usual)
    if parameter.choices:
        choices = [("", f"Default: {value}"), *((choice, title_of(choice)) for choice in parameter.choices)]
        return forms.ChoiceField(choices=choices, **usual)
    if isinstance(value, str):
        return forms.CharField(max_length=20_000, widget=forms.Textarea({"rows": 1, "placeholder": value}), **usual)
    kind: Any = forms.IntegerField if isinstance(value, int) else forms.FloatField
    field: forms.Field = kind(widget=forms.NumberInput({"placeholder": f"{value:g}"}), **bounds, **usual)
    return field
