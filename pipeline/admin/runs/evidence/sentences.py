"""A version of an article, with the verdict that each of its sentences has from the latest audit."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from django.utils.html import format_html
from django.utils.safestring import SafeString

from pipeline.actions.mending import manuscript_of
from pipeline.admin.runs.texts import blocks_of, paragraphs_of
from pipeline.citations.claims import Claim
from pipeline.citations.stored import as_claim
from pipeline.citations.verdicts import CheckedClaim
from pipeline.models import Artifact, ClaimCheck, Review, Run
from pipeline.reports.marking import Marker, with_marks
from pipeline.reports.page import LABELS
from pipeline.reports.words import advice, label

CHANGED = "changed"
WORDS = {CHANGED: ("Changed, not yet checked", "busy")} | {
    name: (words, "warn" if tone == "doubt" else tone) for name, (words, tone) in LABELS.items()
}


@dataclass(frozen=True)
class Sentence:
    number: int  # Among the pieces of this version.
    piece: Claim
    check: ClaimCheck | None

    @cached_property
    def claim(self) -> CheckedClaim | None:
        return as_claim(self.check) if self.check else None

    @cached_property
    def label(self) -> str:
        return label(self.claim) if self.claim else CHANGED

    @property
    def text(self) -> str:
        return self.claim.text if self.claim else self.piece.text

    @property
    def words(self) -> str:
        return WORDS[self.label][0]

    @property
    def tone(self) -> str:
        return WORDS[self.label][1]

    @property
    def is_problem(self) -> bool:
        return bool(self.claim and self.claim.is_problem)

    @property
    def advice(self) -> str:
        return " ".join(advice(self.claim)) if self.claim else ""


class Marked:
    def __init__(self, run: Run, artifact: Artifact) -> None:
        self.run, self.artifact, self.manuscript = run, artifact, manuscript_of(run, artifact)
        self.audit = _audit_for(run, artifact)

    @property
    def is_current(self) -> bool:
        return bool(self.audit and self.audit.artifact.text == self.artifact.text)

    @cached_property
    def sentences(self) -> dict[int, Sentence]:
        """A sentence keeps its verdict while its words and citations are those that were audited."""
        if not self.audit:
            return {}
        checks, found = self._checks(self.audit), {}
        for number, piece in enumerate(self.manuscript.pieces):
            check = same.popleft() if (same := checks.get(_identity(piece))) else None
            if check or piece.is_claim:
                found[number] = Sentence(number, piece, check)
        return found

    @cached_property
    def problems(self) -> list[Sentence]:
        """The gravest first."""
        order = list(WORDS)
        faulty = (each for each in self.sentences.values() if each.is_problem)
        return sorted(faulty, key=lambda each: order.index(each.label))

    @cached_property
    def changed(self) -> list[Sentence]:
        return [each for each in self.sentences.values() if each.label == CHANGED]

    @property
    def scored(self) -> list[Sentence]:
        return [each for each in self.sentences.values() if each.tone != "plain"]

    @property
    def tally(self) -> list[tuple[str, str, int]]:
        counts = Counter(each.label for each in self.sentences.values())
        return [(words, tone, counts[name]) for name, (words, tone) in WORDS.items() if counts[name]]

    def paragraph_of(self, sentence: Sentence) -> int:
        return paragraphs_of(self.manuscript.prose).number_at(sentence.piece.line)

    def blocks(self, address: str) -> list[SafeString]:
        """`address` is the page's own, to which each mark adds its sentence."""
        markers: dict[int, list[Marker]] = defaultdict(list)
        for sentence in self.sentences.values():
            markers[self.paragraph_of(sentence)].append(_marker(sentence, address))
        blocks = blocks_of(self.manuscript.prose, self.run)
        return [with_marks(block, markers[at]) if at in markers else block for at, block in enumerate(blocks, 1)]

    def _checks(self, audit: Review) -> dict[Hashable, deque[ClaimCheck]]:
        placed: dict[tuple[int, str], deque[ClaimCheck]] = defaultdict(deque)
        for check in ClaimCheck.objects.filter(stage=audit.stage_id).defer("asked", "answer", "snapshots"):
            placed[check.line, check.text].append(check)
        checks: dict[Hashable, deque[ClaimCheck]] = defaultdict(deque)
        for piece in manuscript_of(self.run, audit.artifact).pieces:
            if same := placed.get((piece.line, piece.text or " ".join(piece.cites))):
                checks[_identity(piece)].append(same.popleft())
        return checks


def audits_of(run: Run) -> list[Review]:
    """Newest first."""
    steps = [step.name for step in run.plan.steps if step.kind == "audit"]
    audits = Review.objects.filter(stage__run=run, stage__step__in=steps, person=None).order_by("-pk")
    return list(audits.select_related("artifact").defer("findings", "artifact__text", "artifact__written"))


def _audit_for(run: Run, artifact: Artifact) -> Review | None:
    """Of this version or an earlier one; failing that, of an earlier artifact, from which it may have been made."""
    earlier = [audit for audit in audits_of(run) if audit.artifact_id <= artifact.pk]
    return next((audit for audit in earlier if audit.artifact.name == artifact.name), earlier[0] if earlier else None)


def _identity(piece: Claim) -> Hashable:
    return piece.text, piece.is_claim, frozenset(piece.cites + piece.covered_by)


def _marker(sentence: Sentence, address: str) -> Marker:
    number = str(sentence.number)
    opening = format_html('<mark class="{}" data-claim="{}">', sentence.tone, number)
    link = '<a class="ruling {0}" id="s{1}" data-claim="{1}" href="{2}&amp;claim={1}">{3}</a>'
    return Marker(sentence.text, opening, format_html(link, sentence.tone, number, address, sentence.words))
