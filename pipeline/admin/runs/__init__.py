"""Projects at the desk. Each module beside this one brings the pages of one job."""

from importlib import import_module
from importlib.util import find_spec

from django.contrib import admin
from django.urls import URLPattern

from pipeline.admin.base import DeskAdmin
from pipeline.admin.runs.controls import Controls
from pipeline.admin.runs.editor import EditorPages
from pipeline.admin.runs.listing import ListPages
from pipeline.admin.runs.overrides import Overrides
from pipeline.admin.runs.overview import OverviewPages
from pipeline.admin.runs.publishing import PublishingPages
from pipeline.admin.runs.reading import ReadingPages
from pipeline.admin.runs.sources import SourcePages
from pipeline.admin.runs.stages import StagePages
from pipeline.admin.runs.starting import StartingPages
from pipeline.models import Run

EVIDENCE = "pipeline.admin.evidence"


@admin.register(Run)
class RunAdmin(
    ListPages,
    StartingPages,
    OverviewPages,
    StagePages,
    Controls,
    ReadingPages,
    EditorPages,
    SourcePages,
    PublishingPages,
    Overrides,
    DeskAdmin,
):
    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), *(import_module(EVIDENCE).urls(self) if find_spec(EVIDENCE) else [])]
