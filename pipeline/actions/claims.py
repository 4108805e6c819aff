"""An editor's word for a claim that the audit could not confirm."""

import re

from django.contrib.auth.models import User
from django.db import transaction

from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import locked_run, require_at_rest
from pipeline.actions.typed import require_words, typed
from pipeline.citations.stored import as_audit, as_claim
from pipeline.engine import moves
from pipeline.engine.staleness import check_again
from pipeline.errors import InvalidTransition, NotFound
from pipeline.flows.describing import title_of
from pipeline.flows.routing import gate_shortfalls
from pipeline.models import ClaimCheck, Event, Run, Stage, Vouch


@transaction.atomic
def vouch(claim_id: int, *, by: User, reason: str) -> ClaimCheck:
    """It holds for this exact sentence with its citations, in every later audit of the project."""
    require_permission(by, "pipeline.control_run")
    reason = require_words(reason, "a reason for vouching")
    claim, run = _claim_and_run(claim_id)
    if not as_claim(claim).is_problem:
        raise InvalidTransition(
            f"Claim {claim.pk} {'is vouched for already' if claim.vouched else 'needs no vouching'}."
        )
    if unknown := [target for target in claim.unretrieved if re.fullmatch(r"S\d+", target)]:
        raise InvalidTransition(f"There is no source {unknown[0]}, so it cannot be cited. Mend the sentence first.")

    word = Vouch.objects.create(project=run.project, identity=claim.identity, by=by, reason=reason)
    ClaimCheck.objects.filter(artifact__project=run.project, identity=claim.identity).update(vouch=word)
    run.events.create(kind=Event.Kind.VOUCHED, actor=by, subject=_named(claim), reason=reason)
    _reopen_the_gate(run, by)
    return find_claim(claim_id)


@transaction.atomic
def withdraw_vouch(claim_id: int, *, by: User, reason: str = "") -> ClaimCheck:
    require_permission(by, "pipeline.control_run")
    claim, run = _claim_and_run(claim_id)
    if not claim.vouch:
        raise InvalidTransition(f"Nobody has vouched for claim {claim.pk}.")
    require_at_rest(run, "take a vouch back")

    claim.vouch.delete()
    subject = f"Vouch taken back: {_named(claim)}"
    run.events.create(kind=Event.Kind.EDITED, actor=by, subject=subject, reason=typed(reason, "a reason"))
    _reopen_the_gate(run, by)
    return find_claim(claim_id)


def find_claim(claim_id: int) -> ClaimCheck:
    if not (claim := ClaimCheck.objects.filter(pk=claim_id).first()):
        raise NotFound(f"There is no claim {claim_id}.")
    return claim


def _claim_and_run(claim_id: int) -> tuple[ClaimCheck, Run]:
    """The project's latest run is the one that can still be affected. The claim is read again under its lock."""
    runs = Run.objects.filter(project=find_claim(claim_id).stage.run.project_id).order_by("-pk")
    run = locked_run(runs.values_list("pk", flat=True)[0])
    return find_claim(claim_id), run


def _reopen_the_gate(run: Run, by: User) -> None:
    """Where the last audit's gate would now decide otherwise, the audit is queued again. That asks no model."""
    last = ClaimCheck.objects.filter(stage__run=run).last()
    if not last or run.has_ended or run.is_under_way:
        return
    stage = last.stage
    facts = moves.facts_for(run, stage) | as_audit(stage.claims.all()).facts()
    passes = not gate_shortfalls(run.plan.step(stage.step), facts)
    has_turned = passes != (stage.verdict == Stage.Verdict.PASS)
    if has_turned and check_again(run, last.artifact.name) and run.status != Run.Status.CANCELLED:
        message = f"{title_of(stage.step)} will {'pass' if passes else 'fail'} when the run goes on."
        moves.stop(run, Run.Status.PAUSED, by=by, message=message)


def _named(claim: ClaimCheck) -> str:
    return f"¶{claim.paragraph}: {claim.text[:200]}"
