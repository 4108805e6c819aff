"""A run's latest audit as JSON, for the command line, the desk and the API. Fields may be added, never renamed."""

from collections.abc import Mapping
from datetime import datetime
from typing import Self

from pydantic import BaseModel

from pipeline.citations.addresses import is_web_address
from pipeline.citations.stored import as_audit
from pipeline.citations.verdicts import Borrowing, CheckedClaim, Lead, Verdict
from pipeline.flows.routing import gate_shortfalls
from pipeline.models import Call, ClaimCheck, Run, Source, Stage
from pipeline.reports.words import advice, label, summary


class ClaimOut(BaseModel):
    id: int
    text: str
    line: int
    paragraph: int
    sources: list[str]  # Addresses, the titles of files, and markers that lead to neither.
    source_ids: list[str]
    verdict: Verdict
    label: str  # The verdict, unless the claim is vouched for or its only fault is borrowed wording.
    is_problem: bool
    note: str
    evidence: list[str]
    unconfirmed: list[str]
    borrowed: list[Borrowing]
    leads: list[Lead]
    vouched: bool

    @classmethod
    def of(cls, pk: int, claim: CheckedClaim, sources: Mapping[str, Source]) -> Self:
        links = [target for target in claim.cites if is_web_address(target)]
        named = (sources[name] for name in claim.sources if name in claim.cites or not sources[name].url)
        cited = [*links, *(source.url or source.snapshot.title for source in named), *claim.unretrieved]
        return cls(
            **claim.model_dump(include={"text", "line", "paragraph", "verdict", "unconfirmed", "borrowed", "vouched"}),
            id=pk,
            sources=list(dict.fromkeys(cited)),
            source_ids=list(claim.sources),
            label=label(claim),
            is_problem=claim.is_problem,
            note=" ".join(advice(claim)),
            evidence=[each.text for each in claim.evidence],
            leads=list(claim.leads or ()),
        )


class SourceOut(BaseModel):
    id: str
    title: str
    url: str
    retrieved_at: datetime


class CheckOut(BaseModel):
    """Until the audit is done, `passed` and `pass_rate` are null."""

    run_id: int
    status: str
    title: str
    offline: bool
    passed: bool | None = None
    pass_rate: float | None = None
    summary: str
    shortfalls: list[str] = []
    counts: dict[str, int] = {}
    claims: list[ClaimOut] = []
    sources: list[SourceOut] = []
    model_calls: int
    cost_usd: float | None

    @classmethod
    def of(cls, run: Run) -> Self:
        spent = Call.objects.filter(stage__run=run).spending()
        about = {"run_id": run.pk, "status": run.status, "title": run.project.title, "offline": run.offline}
        about |= {"model_calls": spent.calls, "cost_usd": spent.cost_usd, "summary": run.message}
        stage = latest_audit(run)
        return cls.model_validate(about | (_findings(run, stage) if stage else {}))


def latest_audit(run: Run) -> Stage | None:
    audits = [step.name for step in run.plan.steps if step.kind == "audit"]
    return run.stages.filter(step__in=audits, iterations__gt=0).last()


def _findings(run: Run, stage: Stage) -> dict[str, object]:
    checks = list(ClaimCheck.objects.filter(stage=stage).defer("asked", "answer"))
    held = run.project.sources.without_texts()
    audit, sources = as_audit(checks), {source.cite_id: source for source in held}
    facts = audit.facts()
    shortfalls = gate_shortfalls(run.plan.step(stage.step), {**facts, **run.plan.parameter_facts})
    return {
        "passed": not shortfalls,
        "pass_rate": facts.pop("pass_rate"),
        "summary": summary(audit),
        "shortfalls": shortfalls,
        "counts": facts,
        "claims": [ClaimOut.of(row.pk, claim, sources) for row, claim in zip(checks, audit.claims, strict=True)],
        "sources": [
            SourceOut(id=name, title=source.snapshot.title, url=source.url, retrieved_at=source.retrieved_at)
            for name, source in sources.items()
        ],
    }
