"""What sources say about one sentence: those that it cites, and those that it might."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory.ranking import best_first, rarity, scores_across
from memory.words import terms
from pipeline.admin.runs.evidence.sentences import Sentence
from pipeline.citations.addresses import comparable
from pipeline.citations.sources import NumberedText
from pipeline.citations.stored import numbered
from pipeline.models import Run, Source
from pipeline.reports.context import SourceSentence, among_neighbours

OFFERED = 5
SHORTLIST = 16  # Only so many sources are split into sentences and ranked.
NEAREST = "The audit relied on nothing here. This is the nearest passage."
NEAREST_UNCHECKED = "The nearest passage. It has not been checked against this wording."
BORROWED = "The sentence borrows this wording."


@dataclass(frozen=True)
class Exhibit:
    source: Source
    passages: list[list[SourceSentence]]
    remark: str = ""


def exhibits_for(run: Run, sentence: Sentence) -> list[Exhibit]:
    cited = _cited_ids(run, sentence)
    borrowed = sentence.claim.borrowed if sentence.claim else ()
    sources = _sources(run, {*cited, *(each.source for each in borrowed)})
    exhibits = {name: _as_cited(sources[name], sentence) for name in cited}
    for each in borrowed:
        snapshot, shown = numbered(sources[each.source].snapshot), exhibits.get(each.source)
        relied_on = [line.number for passage in shown.passages for line in passage if line.is_evidence] if shown else []
        passages = among_neighbours(snapshot, {*relied_on, *snapshot.wording.locate(each.words)})
        exhibits[each.source] = Exhibit(sources[each.source], passages, BORROWED)
    return list(exhibits.values())


def other_sources(run: Run, sentence: Sentence) -> list[Exhibit]:
    """By how well one of their sentences fits, after any that the audit found to carry the claim."""
    wanted, cited = terms(sentence.text), _cited_ids(run, sentence)
    leads = {lead.source: lead for lead in (sentence.claim and sentence.claim.leads) or ()}
    sources = _sources(run, {*_shortlist(run, wanted, cited), *leads})
    snapshots = {name: numbered(source.snapshot) for name, source in sources.items()}
    scores = dict(zip(sources, scores_across([each.index for each in snapshots.values()], wanted), strict=True))
    fits = sorted((name for name in sources if scores[name]), key=lambda name: -max(scores[name].values()))
    offers = {}
    for name, lead in leads.items():
        passages = among_neighbours(snapshots[name], [each.number for each in lead.evidence], reach=1)
        remark = f"The audit found that this {'carries' if lead.carries else 'contradicts'} the claim."
        offers[name] = Exhibit(sources[name], passages, remark)
    for name in fits[:OFFERED]:
        passages = among_neighbours(snapshots[name], best_first(scores[name])[:1], reach=1)
        offers.setdefault(name, Exhibit(sources[name], passages))
    return list(offers.values())


def _as_cited(source: Source, sentence: Sentence) -> Exhibit:
    snapshot, evidence = numbered(source.snapshot), sentence.claim.evidence if sentence.claim else ()
    if numbers := [each.number for each in evidence if each.source == source.cite_id]:
        return Exhibit(source, among_neighbours(snapshot, numbers))
    passages = among_neighbours(snapshot, _nearest(snapshot, sentence.text), reach=1)
    remark = NEAREST if sentence.claim else NEAREST_UNCHECKED
    return Exhibit(source, passages, remark if passages else "Nothing in this source is like the sentence.")


def _nearest(snapshot: NumberedText, text: str) -> list[int]:
    return best_first(snapshot.index.scores(terms(text)))[:1]


def _cited_ids(run: Run, sentence: Sentence) -> list[str]:
    if sentence.claim:
        return list(sentence.claim.sources)
    targets = set(map(comparable, sentence.piece.cites + sentence.piece.covered_by))
    held = run.project.sources.values_list("number", "url", "requested_url")
    return [f"S{number}" for number, *urls in held if targets & {f"S{number}", *map(comparable, filter(None, urls))}]


def _sources(run: Run, names: Collection[str]) -> dict[str, Source]:
    found = run.project.sources.filter(number__in=[int(name[1:]) for name in names]).select_related("snapshot")
    return {source.cite_id: source for source in found}


def _shortlist(run: Run, wanted: Sequence[str], cited: Collection[str]) -> list[str]:
    """The sources that hold the rarest of the terms. A stem begins its word, so a plain search finds it."""
    texts = run.project.sources.values_list("number", "snapshot__text").iterator(50)
    lowered = ((f"S{number}", text.lower()) for number, text in texts)
    held = {name: {term for term in wanted if term in text} for name, text in lowered if name not in cited}
    holders = Counter(term for found in held.values() for term in found)
    return sorted(held, key=lambda name: -sum(rarity(holders[term], len(held)) for term in held[name]))[:SHORTLIST]
