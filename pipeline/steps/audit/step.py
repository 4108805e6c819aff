"""The citation audit as a step: reads what people linked to, has each claim judged, and keeps every verdict."""

from collections.abc import Mapping

from django.conf import settings

from pipeline.citations.audit import Audit, SourceText, audit
from pipeline.citations.claims import read_pieces
from pipeline.citations.manuscripts import audited_text
from pipeline.citations.stored import as_row
from pipeline.models import ClaimCheck, Vouch
from pipeline.models.connections import in_transaction
from pipeline.reports.words import problems, report, summary
from pipeline.steps.assignment import Assignment, Judgement, Outcome
from pipeline.steps.audit.judge import StepJudge
from pipeline.steps.audit.links import shelve
from pipeline.steps.audit.search import with_leads
from pipeline.steps.paragraphs import Paragraphs


def audit_citations(assignment: Assignment) -> Outcome:
    text, math = audited_text(assignment.flow, assignment.inputs[0].text), settings.SITE.math
    pieces = read_pieces(text, math=math)
    shelf, judge = shelve(assignment, text, pieces), StepJudge(assignment)
    own_text = None if assignment.flow.by_anyone else assignment.own_text
    result = audit(text, shelf.sources, judge, own_text=own_text, math=math, failures=shelf.failures)
    result, note = _placed(result, text, _vouches(assignment.project_id)), ""
    if assignment.step.find_sources:
        result, note = with_leads(assignment, result, pieces, shelf.sources, judge)
    written = report(result, note)
    return Outcome(
        summary(result),
        artifacts={assignment.step.writes: written},
        facts=dict(result.facts()),
        feedback=written,
        judgement=Judgement(summary(result), findings=problems(result)),
        save=lambda: _save_checks(assignment, result, shelf.sources, judge),
    )


def _placed(result: Audit, text: str, vouches: Mapping[str, int]) -> Audit:
    paragraphs = Paragraphs(text)
    more = [
        {"paragraph": paragraphs.number_at(each.line), "vouched": each.identity in vouches} for each in result.claims
    ]
    return Audit(claims=tuple(claim.model_copy(update=new) for claim, new in zip(result.claims, more, strict=True)))


@in_transaction
def _vouches(project_id: int) -> dict[str, int]:
    return dict(Vouch.objects.filter(project_id=project_id).values_list("identity", "pk"))


def _save_checks(assignment: Assignment, result: Audit, sources: Mapping[str, SourceText], judge: StepJudge) -> None:
    vouches = _vouches(assignment.project_id)
    ClaimCheck.objects.bulk_create(
        as_row(
            claim,
            stage=assignment.stage,
            artifact=assignment.inputs[0],
            snapshots={cited: sources[cited].digest for cited in claim.sources},
            vouch_id=vouches.get(claim.identity),
            **judge.kept(claim.key),
        )
        for claim in result.claims
    )
