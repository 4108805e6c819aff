"""The evidence for each sentence, checking an article from elsewhere, and what rechecks found."""

from django.urls import URLPattern

from pipeline.admin.base import DeskAdmin
from pipeline.admin.evidence import findings
from pipeline.admin.evidence.checking import CheckPages
from pipeline.admin.evidence.view import EvidencePages

__all__ = ["findings", "urls"]


class _Pages(EvidencePages, CheckPages, DeskAdmin):
    pass


def urls(runs: DeskAdmin) -> list[URLPattern]:
    return _Pages(runs.model, runs.admin_site).get_urls()
