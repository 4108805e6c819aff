"""Reviews, audits and a polish's changes, as notes that can stand beside a paragraph."""

import re
from dataclasses import dataclass
from typing import Any

from pipeline.admin.runs.texts import paragraphs_of
from pipeline.flows.describing import title_of
from pipeline.flows.flow import Step
from pipeline.models import Artifact, Review, Run, Stage

_CHANGE = re.compile(r"^- Line (\d+), (\w+): (.*)", re.MULTILINE)
_LABELS = ("verdict", "severity", "about", "kind", "category")
_QUOTES = ("claim", "quote")


@dataclass(frozen=True)
class Note:
    by: str
    paragraph: int | None
    label: str
    quote: str
    lines: list[str]


@dataclass(frozen=True)
class Opinion:
    review: Review
    by: str
    is_audit: bool
    verdict: str
    notes: list[Note]


def opinions_of(artifact: Artifact, run: Run) -> list[Opinion]:
    """Of this exact version: the latest from each step, and all that people said."""
    reviews = (
        artifact.reviews.select_related("stage", "person").defer("stage__inputs", "stage__feedback").order_by("pk")
    )
    latest = {review.pk if review.person else review.stage.step: review for review in reviews}
    return [_opinion(review, run.plan.step(review.stage.step)) for review in latest.values()]


def audit_of(artifact: Artifact, run: Run) -> Opinion | None:
    audits = (opinion for opinion in opinions_of(artifact, run) if opinion.is_audit)
    return max(audits, key=lambda opinion: opinion.review.pk, default=None)


def changes_in(artifact: Artifact) -> list[Note]:
    """What the polish that wrote this version changed in substance."""
    if not artifact.stage:
        return []
    report = (
        artifact.stage.artifacts.filter(name=f"{artifact.stage.step}_changes.md", pk__gt=artifact.pk)
        .order_by("pk")
        .first()
    )
    return [
        Note(
            title_of(artifact.stage.step),
            paragraphs_of(artifact.text).number_at(int(line)),
            f"{kind} changed",
            "",
            [what],
        )
        for line, kind, what in _CHANGE.findall(report.text if report else "")
    ]


def _opinion(review: Review, step: Step) -> Opinion:
    """A step with no gate passes whatever it finds, which must not read as praise."""
    by = str(review.person) if review.person else title_of(step.name)
    is_advisory = not (review.person or step.gate) and review.verdict == Stage.Verdict.PASS
    notes = [_note(by, finding) for finding in review.findings]
    is_audit = not review.person and step.kind == "audit"
    return Opinion(review, by, is_audit, "advisory" if is_advisory else review.verdict, notes)


def _note(by: str, finding: Any) -> Note:
    """A flow's own schema may give a finding any shape."""
    fields = dict(finding) if isinstance(finding, dict) else {"": finding}
    paragraph = fields.pop("paragraph", None)
    label, quote = (
        " · ".join(str(fields.pop(name)) for name in names if fields.get(name)) for names in (_LABELS, _QUOTES)
    )
    said = [(name, words) for name, value in fields.items() if (words := _words(value))]
    said.sort(key=lambda field: (field[0] != "problem", field[0]))  # PostgreSQL keeps no order of keys.
    lines = [f"{title_of(name)}: {words}" if place else words for place, (name, words) in enumerate(said)]
    return Note(by, paragraph if type(paragraph) is int else None, label, quote, lines)


def _words(value: Any) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
