"""The forms of the settings pages."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from pipeline.actions.flows import all_flows
from pipeline.actions.search import KEYED, SERVICES, has_key, services_in_use
from pipeline.actions.users import people
from pipeline.flows.configuration import Config

SECTIONS = {
    "schedule": (
        "Daily run",
        "One run a day, on the backlog’s next topic or one that the scout draws from the program.",
    ),
    "budget": ("Budgets", "Checked before every call. A run that reaches one waits for an editor, with its work kept."),
    "publishing": ("Publishing", "What may go out, and under whose name."),
    "blog": ("Blog", "Pages and a feed for readers, if you have no site of your own."),
    "rechecks": ("Rechecks", "Sources change after a post is out."),
    "memory": ("Memory", "What agents are told of your voice and earlier work. A token is about four letters."),
    "offline": ("When the model fails", "Normally the run stops and says why."),
}


def _switch(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def _text(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=500)


def _count(label: str, help_text: str = "", *, least: int = 0, most: int = 100_000) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, min_value=least, max_value=most)


class GeneralForm(forms.Form):
    """A field's name is its key in the configuration, with `__` for the dot."""

    version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    schedule__enabled = _switch("Start a run every day")
    schedule__hour = forms.TypedChoiceField(coerce=int, choices=[(hour, f"{hour:02}:00") for hour in range(24)])
    schedule__flow = forms.ChoiceField(label="Flow")
    schedule__preset = forms.ChoiceField(label="Preset", required=False)
    schedule__owner = forms.ChoiceField(
        label="Written as",
        required=False,
        help_text="The run is given this person’s own voice and Cellar, learns for them, and carries their byline.",
    )
    budget__run = forms.FloatField(label="Dollars a run", min_value=0, max_value=1_000_000)
    budget__month = forms.FloatField(label="Dollars a month", min_value=0)
    budget__run_tokens = _count("Tokens a run", "For models whose price is unknown.", most=10**15)
    budget__month_tokens = _count("Tokens a month", "For models whose price is unknown.", most=10**15)
    publishing__unattended = _switch(
        "Publish without an editor", "Otherwise a post that would be public at once waits for approval."
    )
    publishing__author = _text("Default byline")
    blog__public = _switch("Anyone may read the blog", "Otherwise only editors can.")
    blog__title = _text("Title")
    blog__description = _text("Description")
    rechecks__every_days = _count("Days between rechecks", "0 turns them off.", most=3650)
    memory__enabled = _switch("Use memory, and learn from finished runs")
    memory__max_cellar_tokens = _count("Tokens of Cellar in a prompt")
    memory__max_identity_tokens = _count("Tokens of voice in a prompt")
    memory__max_topic_tokens = _count("Tokens of topic notes in a prompt")
    memory__topic_summarize_threshold = _count("Condense a note above (tokens)", least=100)
    offline__on_model_failure = _switch(
        "Go on offline", "The whole run is then marked offline, and its result is only a preview."
    )

    def __init__(self, data: Any, files: Any, *, config: Config, version: int | None) -> None:
        """`config` is what the page showed, so that only this person's changes are saved."""
        sections = config.model_dump(include=set(SECTIONS))
        initial = {f"{section}__{name}": value for section in sections for name, value in sections[section].items()}
        initial |= {name: int(value) for name, value in initial.items() if isinstance(value, float) and value % 1 == 0}
        super().__init__(data, files, initial=initial | {"version": version})
        flows = [flow for flow in all_flows() if flow.listed and not flow.needs_brief]
        presets = [*(name for flow in flows for name in flow.presets), *config.presets]
        self._offer("schedule__flow", {flow.name: flow.name for flow in flows})
        self._offer("schedule__preset", {"": "None"} | {name: name for name in presets})
        names = people().filter(Q(is_active=True) | Q(username=config.schedule.owner)).order_by("username")
        self._offer("schedule__owner", {"": "Nobody: shared memory only"} | {str(each): str(each) for each in names})
        self.fields["schedule__hour"].label = f"At ({timezone.get_current_timezone_name()})"

    def _offer(self, name: str, choices: dict[str, str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices.items())

    def sections(self) -> Iterator[tuple[str, str, str, list[forms.BoundField]]]:
        for key, (title, purpose) in SECTIONS.items():
            yield key, title, purpose, [field for field in self if field.name.startswith(f"{key}__")]

    def changes(self) -> dict[str, Any]:
        return {name.replace("__", "."): self.cleaned_data[name] for name in self.changed_data if "__" in name}


class KeyForm(forms.Form):
    provider = forms.ChoiceField(label="Service", choices=[("anthropic", "Claude"), ("openai", "OpenAI")])
    key = forms.CharField(
        label="API key",
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="It is tested with one tiny call, kept in the workspace’s .env, and never shown again.",
    )
    model = forms.CharField(label="Default model", required=False, help_text="Claude needs none. OpenAI does.")


class SearchForm(forms.Form):
    NOTES = {
        "anthropic": "the web, with your Claude key",
        "tavily": "the web, with a key of its own",
        "brave": "the web, with a key of its own",
        "searxng": "the web, through the server named in .env",
        "wikipedia": "free, and needs no key",
        "arxiv": "papers; free, and needs no key",
    }

    def __init__(self, data: Any, files: Any) -> None:
        super().__init__(data, files)
        self.fields["services"] = forms.MultipleChoiceField(
            label="Search with",
            required=False,
            initial=services_in_use(),
            choices=[(name, f"{label}: {self.NOTES[name]}") for name, label in SERVICES.items()],
            widget=forms.CheckboxSelectMultiple,
            help_text="With none, research has only the sources that you give it.",
        )
        for name in KEYED:
            self.fields[f"{name}_key"] = forms.CharField(
                label=f"{SERVICES[name]} API key",
                required=False,
                widget=forms.PasswordInput({"autocomplete": "new-password"}),
                help_text="One is saved. Leave this empty to keep it." if has_key(settings.SEARCH, name) else "",
            )

    def keys(self) -> dict[str, str]:
        return {name: self.cleaned_data[f"{name}_key"] for name in KEYED}


class SiteForm(forms.Form):
    url = forms.CharField(
        label="Public address",
        required=False,
        widget=forms.URLInput({"placeholder": "https://example.com"}),
        help_text="Links in the feed, in e-mail and in webhooks lead there. Leave it empty to use the built-in blog.",
    )


class TextForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    text = forms.CharField(
        required=False, strip=False, widget=forms.Textarea({"rows": 20, "class": "code", "spellcheck": "false"})
    )
    upload = forms.FileField(
        label="Or upload a file", required=False, help_text="It takes the place of the text above."
    )
