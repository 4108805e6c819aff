"""Other sources for a claim that its own citations do not carry."""

from collections.abc import Sequence
from dataclasses import replace

from memory.words import terms
from pipeline.citations.cases import open_cases
from pipeline.citations.claims import Claim
from pipeline.citations.evidence import ask_about
from pipeline.citations.questions import Judge
from pipeline.citations.rulings import rule_on_cited
from pipeline.citations.sources import NumberedText, SourceText
from pipeline.citations.verdicts import Lead

_JUDGED_PER_CLAIM = 2
_FEWEST_TERMS_SHARED = 0.4


def find_leads(wanted: Sequence[tuple[Claim, Sequence[SourceText]]], judge: Judge) -> list[tuple[Lead, ...]]:
    """For each claim, which of its candidates carry or contradict it. Each is judged alone, and checked by code."""
    nobody = NumberedText("", "")
    trials = [
        (at, open_cases([replace(claim, cites=(source.id,), bare=(), covered_by=())], {source.id: source}, nobody)[0])
        for at, (claim, candidates) in enumerate(wanted)
        for source in _most_promising(claim, candidates)
    ]
    answers = judge([ask_about(case.claim, case.sources) for _, case in trials]) if trials else []
    leads: list[tuple[Lead, ...]] = [() for _ in wanted]
    for (at, case), answer in zip(trials, answers, strict=True):
        ruled = rule_on_cited(case, answer)
        if ruled.verdict in ("supported", "contradicted") and ruled.evidence:
            source, carries = case.sources[0], ruled.verdict == "supported"
            details = {"source": source.id, "title": source.title, "url": source.url}
            leads[at] += (Lead(carries=carries, evidence=ruled.evidence, **details),)
    return leads


def _most_promising(claim: Claim, candidates: Sequence[SourceText]) -> list[SourceText]:
    shares = {source: _share_in_one_place(set(terms(claim.text)), source.snapshot) for source in candidates}
    best = sorted(shares, key=lambda source: -shares[source])[:_JUDGED_PER_CLAIM]
    return [source for source in best if shares[source] >= _FEWEST_TERMS_SHARED]


def _share_in_one_place(wanted: set[str], snapshot: NumberedText) -> float:
    """A long document has every word somewhere."""
    scores = snapshot.index.scores(wanted)
    if not scores:
        return 0
    best = max(scores, key=scores.__getitem__)
    passage = " ".join([snapshot.sentences[0], *snapshot.sentences[max(best - 1, 0) : best + 2]])
    return len(wanted.intersection(terms(passage))) / len(wanted)
