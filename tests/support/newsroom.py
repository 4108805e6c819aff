"""Whole runs in this process: the real engine, database and SDK, with a stand-in model and web."""

import json
from dataclasses import replace

from pipeline.actions.answers import approve_run, send_back_run
from pipeline.actions.controls import resume_run
from pipeline.actions.permissions import operator
from pipeline.actions.starting import Commission, start_run
from pipeline.actions.workspace import change_setting, save_program
from pipeline.agents.services import Services
from pipeline.engine.driver import Driver
from pipeline.engine.leases import claim
from pipeline.flows.catalog import builtin_flow, load_flow
from pipeline.library.given import GivenSource
from pipeline.models import Run
from pipeline.models.connections import in_transaction
from pipeline.web.documents import read_document
from tests.support.library import report_text


def memo(number, *, public=False, text=None):
    text = text or report_text(number)
    return GivenSource(read_document(text.encode(), name=f"/home/private/memo {'ABCDEFGH'[number]}.txt"), public)


def steps(run):
    return [stage.step for stage in run.own_stages()]


def verdicts_of(run, step):
    return [stage.verdict for stage in run.stages.filter(step=step)]


class Newsroom:
    patience = 120  # Seconds for a run.

    def __init__(self, settings, folder, staff, server, web):
        self.settings, self.folder, self.model, self.server, self.web = settings, folder, staff, server, web
        self._blog_parameters = {}

    def keep_articles_short(self):
        """Twenty claims in place of 88. Most of a run's time goes on its audits."""
        self.model.sentences_a_section, self._blog_parameters = 5, {"min_words": 50}

    def start(self, flow="research-blog", brief="Battery storage", by=None, **details):
        if flow == "research-blog":
            details["parameters"] = self._blog_parameters | details.get("parameters", {})
        flow = builtin_flow(flow) if isinstance(flow, str) else flow
        return start_run(Commission(flow, brief, **details), by=by or operator())

    def run(self, *args, **details):
        return self.drive(self.start(*args, **details))

    def drive(self, run):
        with Driver(Services.from_settings()) as driver:
            if lease := claim(run.pk):
                driver.start(run.pk, lease).result(timeout=self.patience)
        return Run.objects.get(pk=run.pk)

    def approve(self, run, reason="I have read it."):
        return self.drive(approve_run(run.pk, by=operator(), reason=reason))

    def send_back(self, run, note="Try once more.", **details):
        return self.drive(send_back_run(run.pk, by=operator(), note=note, **details))

    def resume(self, run, **details):
        return self.drive(resume_run(run.pk, by=operator(), **details))

    def act(self, action, run, *args, **details):
        """Any action on a run, and then the work that it sets going."""
        action(run.pk, *args, by=operator(), **details)
        run = Run.objects.get(pk=run.pk)
        return self.drive(run) if run.is_under_way else run

    def meanwhile(self, action, run, **details):
        """An action from inside a scripted answer, which runs on one of the server's threads."""
        return in_transaction(lambda: action(run.pk, by=operator(), **details))()

    def configure(self, key, value):
        change_setting(key, value, by=operator())

    def program(self, text):
        save_program(text, "program.md", by=operator())

    def change(self, setting, **fields):
        setattr(self.settings, setting, replace(getattr(self.settings, setting), **fields))

    def search_with_searxng(self):
        self.change("SEARCH", services=("searxng",), searxng_url=self.web.url)

    def flow(self, text, name="flow.yaml", **files):
        """A flow of the test's own. Keywords give the files beside it, with `_` for the last dot."""
        for file, content in {"work_md": "Do the work.", **files}.items():
            content = content if isinstance(content, str) else json.dumps(content)
            (self.folder / ".".join(file.rsplit("_", 1))).write_text(content)
        (self.folder / name).write_text(text)
        return load_flow(self.folder / name)

    @property
    def posts(self):
        index = self.settings.SITE.index_file
        return json.loads(index.read_text()) if index.exists() else []
