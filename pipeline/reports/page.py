"""A check as one HTML page that needs no server, script or network."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from pipeline.citations.manuscripts import audited_text
from pipeline.citations.stored import numbered
from pipeline.models import ClaimCheck, Run, Source, Stage
from pipeline.reports.context import SourceSentence, among_neighbours
from pipeline.reports.marking import Marker, with_marks
from pipeline.reports.result import CheckOut, ClaimOut, latest_audit
from publishing.escaping import safe_url
from publishing.html import render_blocks
from publishing.record import VERDICTS

_WORDS = VERDICTS | {"borrowed": "Borrowed wording", "vouched": "Vouched for"}
_TONES = {
    "bad": ("contradicted", "unsupported", "unreachable", "uncited"),
    "doubt": ("partial", "borrowed"),
    "good": ("supported", "vouched"),
    "plain": ("own", "opinion"),
}
# Each label in words, and the tone in which it is shown. The gravest comes first.
LABELS = {name: (_WORDS[name], tone) for tone, names in _TONES.items() for name in names}


@dataclass(frozen=True)
class Exhibit:
    source: Source
    url: str
    passages: list[list[SourceSentence]]


@dataclass(frozen=True)
class Card:
    claim: ClaimOut
    words: str
    tone: str
    exhibits: list[Exhibit]


def check_page(run: Run) -> str:
    result, stage = CheckOut.of(run), latest_audit(run)
    assert stage, "Only a finished audit has a page."
    rows = ClaimCheck.objects.filter(stage=stage).only("evidence").in_bulk()
    sources = {source.cite_id: source for source in run.project.sources.select_related("snapshot")}
    cards = [Card(each, *LABELS[each.label], _exhibits(each, rows[each.id], sources)) for each in result.claims]
    tally = Counter(claim.label for claim in result.claims)
    context = {
        "result": result,
        "checked_at": stage.finished_at,
        "judge": "" if run.offline else run.tiers[run.plan.step(stage.step).model],
        "tally": [(words, tone, tally[name]) for name, (words, tone) in LABELS.items() if tally[name]],
        "scored": [card for card in cards if card.tone != "plain"],
        "problems": [card for card in cards if card.claim.is_problem],
        "sound": [card for card in cards if card.tone == "good"],
        "blocks": _marked_blocks(audited_text(run.plan, _article(stage)), cards),
        "sources": [(source, safe_url(source.url)) for source in result.sources],
    }
    return render_to_string("evidence/check.html", context)


def _article(stage: Stage) -> str:
    return stage.reviews.select_related("artifact").filter(person=None).get().artifact.text


def _exhibits(claim: ClaimOut, row: ClaimCheck, sources: Mapping[str, Source]) -> list[Exhibit]:
    numbers: dict[str, set[int]] = {name: set() for name in claim.source_ids}
    for each in row.evidence:
        numbers[each["source"]].add(each["number"])
    return [
        Exhibit(
            source := sources[name], safe_url(source.url), among_neighbours(numbered(source.snapshot), chosen, reach=1)
        )
        for name, chosen in numbers.items()
    ]


def _marked_blocks(text: str, cards: Sequence[Card]) -> list[SafeString]:
    markers: dict[int, list[Marker]] = defaultdict(list)
    for card in cards:
        markers[card.claim.paragraph].append(_marker(card))
    blocks = render_blocks(text, math=settings.SITE.math)
    return [with_marks(block, markers[number]) for number, block in enumerate(blocks, 1)]


def _marker(card: Card) -> Marker:
    opening = format_html('<mark class="{}" title="{}">', card.tone, card.words)
    link = '<a class="badge {}" id="text-{}" href="#claim-{}">{}</a>'
    badge = format_html(link, card.tone, card.claim.id, card.claim.id, card.words)
    if card.tone == "plain":
        badge = (
            format_html('<span class="badge plain">{}</span>', card.words)
            if card.claim.label == "own"
            else SafeString()
        )
    return Marker(card.claim.text, opening, badge)
