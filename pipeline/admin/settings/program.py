"""The research program, which editors read and admins write."""

from django.contrib import admin
from django.http import HttpResponse

from pipeline.actions.schedule import schedule_state, schedule_voice, start_daily_run_now
from pipeline.actions.workspace import save_program
from pipeline.admin.base import Request, action, done, page
from pipeline.admin.settings.versions import VersionedTextAdmin
from pipeline.models import Program
from publishing.html import render as render_article

VIEW = "pipeline.view_program"
EXAMPLE = """\
---
thresholds:
  min_words: 1200
  min_score: 7
sources:
  prefer: [iea.org]
  within_days: 730
---

## Tier 1
- Grid storage

## Tier 2
- Heat pumps

## Constraints
Use British spelling.
"""


@admin.register(Program)
class ProgramAdmin(VersionedTextAdmin):
    title, help, file_name, example = "Program", "flows", "program.md", EXAMPLE
    save = staticmethod(save_program)

    @page("", VIEW)
    def changelist(self, request: Request) -> HttpResponse:
        version = Program.objects.select_related("author").last()
        program = Program.read(version)
        prose = {name: render_article(getattr(program, name), {}) for name in ("priorities", "constraints")}
        daily = {"schedule": schedule_state(), "voice": schedule_voice()}
        return self.render(request, "program", version=version, program=program, **daily, **prose)

    @action("run-now/", "pipeline.add_run")
    def run_now(self, request: Request) -> HttpResponse:
        run = start_daily_run_now(by=request.user)
        subject = f"on “{run.project.title}”" if run.project.title else "and the scout is choosing a topic"
        return done(request, f"{run} has started {subject}.", "admin:pipeline_run_change", run.pk)
