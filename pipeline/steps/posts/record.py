"""The public record of how a run's text was checked. It is built from an allow-list: no reason, prompt or review."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten
from typing import cast, get_args

from django.conf import settings

from pipeline.citations.claims import read_pieces
from pipeline.models import Artifact, ClaimCheck, Event, Review, Run, Source, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.paragraphs import Paragraphs
from publishing.evidence import letters
from publishing.markdown import split_title
from publishing.record import Check, Claim, Override, OverrideKind, Quotation, Record, RecordedSource

QUOTATIONS_A_CLAIM = 3
LONGEST_QUOTATION = 320


@in_transaction
def record_for(run_id: int, draft: Artifact) -> Record:
    run = Run.objects.get(pk=run_id)
    sources = {source.cite_id: source for source in run.project.sources.without_texts()}
    claims = tuple(_claims(draft, sources))
    cited = {source for claim in claims for source in claim.sources}
    edits = run.project.artifacts.filter(pk__lte=draft.pk).exclude(written="")
    return Record(
        claims=claims,
        sources=tuple(_source(source) for name, source in sources.items() if name in cited),
        checks=_checks(draft),
        overrides=_overrides(run),
        written_by_people=_sentences_among(draft.text, list(edits.values_list("written", flat=True))),
    )


def after_an_edit(record: Record, before: str, after: str) -> Record:
    """The record of a body that a person has changed without a new audit. A changed claim loses its verdict."""
    old, new = (read_pieces(body, math=settings.SITE.math) for body in (before, after))
    was = {(piece.text, piece.cites, piece.covered_by) for piece in old}
    paragraphs = Paragraphs(after)
    kept = {
        piece.text: paragraphs.number_at(piece.line)
        for piece in new
        if (piece.text, piece.cites, piece.covered_by) in was
    }
    kept |= {claim.text: 0 for claim in record.claims if not claim.paragraph}
    by_models = {piece.text for piece in old} - set(record.written_by_people)
    claims = (claim.model_copy(update={"paragraph": kept[claim.text]}) for claim in record.claims if claim.text in kept)
    by_people = dict.fromkeys(piece.text for piece in new if piece.text and piece.text not in by_models)
    return record.model_copy(
        update={"claims": tuple(claims), "written_by_people": tuple(by_people), "edited_since": True}
    )


def _claims(draft: Artifact, sources: Mapping[str, Source]) -> Iterator[Claim]:
    latest = draft.claims.order_by("stage_id").values_list("stage_id", flat=True).last()
    headlines = bool(split_title(draft.text)[0])
    for check in draft.claims.filter(stage_id=latest) if latest else []:
        yield _claim(check, check.paragraph - headlines, sources)


def _claim(check: ClaimCheck, paragraph: int, sources: Mapping[str, Source]) -> Claim:
    public = {name for name, source in sources.items() if source.public}
    quotable = [each for each in check.evidence if each["source"] in public][:QUOTATIONS_A_CLAIM]
    # The judge reads many claims at once, so its note on any of them may echo a private source.
    note_is_safe = len(public) == len(sources) and check.verdict != "supported"
    return Claim(
        text=check.text,
        paragraph=paragraph,
        verdict=check.verdict,
        sources=tuple(check.sources),
        evidence=tuple(Quotation(source=each["source"], text=_short(each["text"])) for each in quotable),
        withheld=any(name in sources and name not in public for name in check.sources),
        note=_short(check.note) if note_is_safe else "",
        vouched=check.vouched,
        borrowed=bool(check.borrowed),
    )


def _short(text: str) -> str:
    if len(text) <= LONGEST_QUOTATION:
        return text
    at_a_space = shorten(text, LONGEST_QUOTATION, placeholder="…")
    return at_a_space if len(at_a_space) > LONGEST_QUOTATION // 2 else f"{text[: LONGEST_QUOTATION - 1]}…"


def _source(source: Source) -> RecordedSource:
    return RecordedSource(
        id=source.cite_id,
        title=source.snapshot.title,
        url=source.url,
        public=source.public,
        retrieved=source.retrieved_at.date(),
        digest=source.snapshot.digest if source.public else "",
    )


def _checks(draft: Artifact) -> tuple[Check, ...]:
    reviews = draft.reviews.select_related("stage").order_by("pk")
    latest = {(review.stage.step, review.person_id is None): review for review in reviews}
    return tuple(map(_check, latest.values()))


def _check(review: Review) -> Check:
    return Check(
        name=review.stage.step,
        by="person" if review.person_id else "model",
        passed=review.verdict == Stage.Verdict.PASS,
        score=review.score,
    )


def _overrides(run: Run) -> tuple[Override, ...]:
    """Of all the project's runs, since a later one may publish what an earlier one was let through with."""
    events = Event.objects.filter(run__project=run.project_id, kind__in=get_args(OverrideKind))
    stages = set(Stage.objects.filter(run__project=run.project_id).values_list("step", flat=True))
    return tuple(
        Override(kind=cast(OverrideKind, kind), step=subject if subject in stages else "", date=created.date())
        for kind, subject, created in events.values_list("kind", "subject", "created_at")
    )


def _sentences_among(text: str, written: Sequence[str]) -> tuple[str, ...]:
    """The sentences of the text that people wrote. What they wrote and later cut is not public."""
    passages = [*written, *(line for passage in written for line in passage.splitlines())]
    theirs = {letters(piece.text) for passage in passages for piece in read_pieces(passage)} - {""}
    pieces = read_pieces(text, math=settings.SITE.math) if theirs else []
    return tuple(dict.fromkeys(piece.text for piece in pieces if letters(piece.text) in theirs))
