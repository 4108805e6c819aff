"""Projects at the desk. Each module beside this one brings the pages of one job."""

from django.contrib import admin

from pipeline.admin.base import DeskAdmin
from pipeline.admin.runs.controls import Controls
from pipeline.admin.runs.editor import EditorPages
from pipeline.admin.runs.evidence.checking import CheckPages
from pipeline.admin.runs.evidence.view import EvidencePages
from pipeline.admin.runs.listing import ListPages
from pipeline.admin.runs.overrides import Overrides
from pipeline.admin.runs.overview import OverviewPages
from pipeline.admin.runs.publishing import PublishingPages
from pipeline.admin.runs.reading import ReadingPages
from pipeline.admin.runs.sources import SourcePages
from pipeline.admin.runs.stages import StagePages
from pipeline.admin.runs.starting import StartingPages
from pipeline.models import Run


@admin.register(Run)
class RunAdmin(
    ListPages,
    StartingPages,
    OverviewPages,
    StagePages,
    Controls,
    ReadingPages,
    EditorPages,
    EvidencePages,
    CheckPages,
    SourcePages,
    PublishingPages,
    Overrides,
    DeskAdmin,
):
    pass
