"""The workspace's configuration, as a form and as YAML, and the part of `.env` that the desk may set."""

import re

from django.conf import settings
from django.contrib import admin
from django.http import HttpResponse
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from pipeline.actions.keys import save_key, try_models
from pipeline.actions.schedule import schedule_state
from pipeline.actions.search import SERVICES, save_search, services_in_use
from pipeline.actions.site_address import save_site_address
from pipeline.actions.variables import CHANGE
from pipeline.actions.workspace import change_settings, save_configuration
from pipeline.admin.base import Request, action, done, errors_on, page, posted
from pipeline.admin.settings.forms import GeneralForm, KeyForm, SearchForm, SiteForm
from pipeline.admin.settings.versions import VersionedTextAdmin
from pipeline.errors import BadInput
from pipeline.flows.configuration import Config
from pipeline.models import Configuration

VIEW = "pipeline.view_configuration"
EXAMPLE = """\
budget:
  run: 5
execution:
  pause_mode: none
pipeline:
  research:
    iterations: 3
presets:
  short:
    description: A brief note
    overrides:
      min_words: 600
"""


@admin.register(Configuration)
class ConfigurationAdmin(VersionedTextAdmin):
    title, help, file_name, example = "Settings", "configuration", "config.yaml", EXAMPLE
    save = staticmethod(save_configuration)

    @page("", VIEW, post=CHANGE)
    def changelist(self, request: Request) -> HttpResponse:
        shown = _version_shown(request)
        config = Config.model_validate(shown.data if shown else {})
        form = GeneralForm(*posted(request), config=config, version=shown.pk if shown else None)
        if form.is_valid():
            with errors_on(form):
                if changes := form.changes():
                    change_settings(changes, by=request.user)
                return done(request, "The settings are saved.", self.url("changelist"))
        commented = shown and re.search(r"(^|\s)#", shown.text)
        return self.render(request, "general", form=form, schedule=schedule_state(), commented=commented)

    @page("model/", VIEW, name="model", post=CHANGE)
    @method_decorator(sensitive_post_parameters("key"))
    def key(self, request: Request) -> HttpResponse:
        form = KeyForm(*posted(request))
        if form.is_valid():
            with errors_on(form):
                save_key(**form.cleaned_data, by=request.user)
                return done(request, "The key works and is saved. New runs use it.", "admin:index")
        return self.render(request, "model", form=form, **_models())

    @action("model/test/", CHANGE)
    def test_models(self, request: Request) -> HttpResponse:
        return done(request, f"Answered: {', '.join(try_models(by=request.user))}.")

    @page("search/", VIEW, post=CHANGE)
    @method_decorator(sensitive_post_parameters())
    def search(self, request: Request) -> HttpResponse:
        form = SearchForm(*posted(request))
        if form.is_valid():
            with errors_on(form):
                save_search(form.cleaned_data["services"], form.keys(), by=request.user)
                return done(request, "The search services are saved.", self.url("search"))
        return self.render(
            request, "search", form=form, in_use=[SERVICES.get(each, each) for each in services_in_use()]
        )

    @page("site/", VIEW, post=CHANGE)
    def site(self, request: Request) -> HttpResponse:
        form = SiteForm(*posted(request), initial={"url": settings.SITE.url})
        if form.is_valid():
            with errors_on(form, "url"):
                save_site_address(**form.cleaned_data, by=request.user)
                return done(request, "The site’s address is saved.", self.url("site"))
        shown = {"config": Configuration.current(), "deploys": settings.SITE.deploys}
        shown["folder"] = settings.SITE.posts_folder
        return self.render(request, "site", form=form, post_url=settings.SITE.post_url("a-post"), **shown)


def _version_shown(request: Request) -> Configuration | None:
    if request.method != "POST":
        return Configuration.objects.last()
    number = request.POST.get("version", "")
    return Configuration.objects.filter(pk=int(number)).first() if re.fullmatch(r"[0-9]{1,18}", number) else None


def _models() -> dict[str, object]:
    try:
        return {"tiers": settings.MODELS.models() if settings.MODELS.configured else {}}
    except BadInput as error:
        return {"problem": str(error)}
