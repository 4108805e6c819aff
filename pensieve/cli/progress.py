"""Live progress, read from the database, so that it is the same whoever drives the run."""

import sys
from typing import Self

from django.conf import settings
from rich.console import Console
from rich.status import Status
from rich.text import Text

from pensieve.cli.reports import stage_line
from pensieve.cli.terminal import inert, say
from pipeline.models import Run, Stage

FINISHED = (Stage.Status.DONE, Stage.Status.SKIPPED)
ONLY_A_PREVIEW = "the result quotes its sources and is only a preview"
ONLY_WORDING = "only a claim that keeps to its source's words is supported"


class Progress:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._shown = set(run.stages.filter(status__in=FINISHED).values_list("pk", flat=True))
        self._begun: set[int] = set()
        self._spinner = Status("", console=Console(stderr=True)) if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        is_a_check = not self._run.plan.listed
        if not is_a_check:
            say(f"Run {self._run.pk}, {self._run.flow}: {self._run.project.title or 'no topic yet'}")
        if self._run.offline:
            remedy = "" if settings.MODELS.configured else " Set ANTHROPIC_API_KEY to use Claude."
            say(f"Offline: no model is used, so {ONLY_WORDING if is_a_check else ONLY_A_PREVIEW}.{remedy}")
        if self._spinner:
            self._spinner.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        if self._spinner:
            self._spinner.stop()
            self._spinner = None
        self.refresh()

    def refresh(self) -> None:
        stages = self._run.stages.exclude(pk__in=self._shown).defer(
            "inputs", "live_text", "feedback", "feedback_received"
        )
        running = []
        for stage in stages:
            if stage.status in FINISHED:
                self._shown.add(stage.pk)
                say(stage_line(stage))
            elif stage.status == Stage.Status.RUNNING:
                running.append(stage)
        self._show_running(running)

    def _show_running(self, stages: list[Stage]) -> None:
        if self._spinner:
            self._spinner.update(Text(inert(" | ".join(f"{stage.step}: {stage.message or '…'}" for stage in stages))))
            return
        for stage in stages:
            if stage.message and stage.pk not in self._begun:
                self._begun.add(stage.pk)
                say(f"  {stage.step}: {stage.message}…")
