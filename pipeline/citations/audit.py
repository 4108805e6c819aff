"""The citation audit: every published sentence against the stored copies of what it cites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from pipeline.citations.addresses import comparable, leads_off_the_web
from pipeline.citations.borrowing import find_borrowings
from pipeline.citations.cases import Case, open_cases
from pipeline.citations.claims import Claim, read_pieces
from pipeline.citations.evidence import ask_about
from pipeline.citations.first_person import own_statements
from pipeline.citations.questions import Answer, Judge, Question
from pipeline.citations.rulings import Established, rule_on_cited, rule_on_label, rule_on_uncited, rule_on_unretrieved
from pipeline.citations.sources import NumberedText, SourceText, ids_by_address
from pipeline.citations.verdicts import Audit, CheckedClaim
from pipeline.threads import meanwhile

__all__ = ["Answer", "Audit", "CheckedClaim", "Judge", "Question", "SourceText", "audit", "rehearse"]

_numbered = lru_cache(maxsize=2)(NumberedText)  # Each of a post's labels is audited against the same text.


def audit(
    markdown: str,
    sources: Mapping[str, SourceText],
    judge: Judge,
    *,
    own_text: str | None = "",
    math: bool = False,
    failures: Mapping[str, str] = {},
) -> Audit:
    """`sources` is only what was really retrieved, and `failures` says why an address was not.

    `own_text` is the brief and whatever a person wrote. It is None for an article by anyone, in which only what
    the author says from experience is their own. The judge is called at most once, with each distinct question.
    """
    pieces = read_pieces(markdown, math=math)
    if own_text is None:
        pieces = _without_furniture(pieces, sources)
    own_pieces = own_statements(pieces) if own_text is None else read_pieces(own_text, math=math)
    own, own_links = _own_words(own_pieces), {target for piece in own_pieces for target in piece.cites}
    cases = open_cases(pieces, sources, own, own_links=own_links, by_anyone=own_text is None)
    questions = {at: ask_about(case.claim, case.sources) for at, case in enumerate(cases) if case.needs_judging}
    causes = {comparable(address): cause for address, cause in failures.items()}
    borrowings = meanwhile(lambda: find_borrowings(pieces, sources))
    checked = _rule(cases, _ask(judge, questions), own, sources, causes)
    keys, borrowed = {at: question.key for at, question in questions.items()}, borrowings()
    more = {at: {"key": keys.get(at, ""), "borrowed": borrowed.get(at, ())} for at in checked}
    return Audit(claims=tuple(claim.model_copy(update=more[at]) for at, claim in checked.items()))


def rehearse(markdown: str, sources: Mapping[str, SourceText], *, math: bool) -> None:
    """Choose the evidence now, so that an audit of much the same text has little left to do."""
    for case in open_cases(read_pieces(markdown, math=math), sources, _own_words([])):
        if case.needs_judging:
            ask_about(case.claim, case.sources)


def _without_furniture(pieces: Sequence[Claim], sources: Mapping[str, SourceText]) -> list[Claim]:
    """An author's images, and their links to their own site's pages or to a mailbox, are not citations."""
    supplied = ids_by_address(sources)

    def cited(targets: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(target for target in targets if comparable(target) in supplied or not leads_off_the_web(target))

    kept = (piece for piece in pieces if piece.place != "image")
    return [replace(piece, cites=cited(piece.cites), covered_by=cited(piece.covered_by)) for piece in kept]


def _own_words(pieces: Sequence[Claim]) -> NumberedText:
    images = [address for piece in pieces if piece.place == "image" for address in piece.cites]
    return _numbered("", "\n".join([piece.text for piece in pieces] + images))


def _ask(judge: Judge, questions: Mapping[int, Question]) -> dict[int, Answer]:
    distinct = list(dict.fromkeys(questions.values()))
    answers = dict(zip(distinct, judge(distinct) if distinct else (), strict=True))
    return {at: answers[question] for at, question in questions.items()}


def _rule(
    cases: Sequence[Case],
    answers: Mapping[int, Answer],
    own: NumberedText,
    sources: Mapping[str, SourceText],
    causes: Mapping[str, str],
) -> dict[int, CheckedClaim]:
    cited = {at: rule_on_cited(cases[at], answer) for at, answer in answers.items() if cases[at].sources}
    supported = [claim for claim in cited.values() if claim.verdict == "supported"]
    established = Established(supported, own, [source.snapshot for source in sources.values()])
    reported = {target for case in cases if case.claim.is_claim for target in case.unretrieved}

    def rule_on_other(case: Case, answer: Answer | None) -> CheckedClaim | None:
        if case.unretrieved:
            # A dead link counts where it is cited, and not again in the list of references.
            is_repeat = not case.claim.is_claim and reported.issuperset(case.unretrieved)
            return None if is_repeat else rule_on_unretrieved(case, causes)
        return rule_on_uncited(case, answer, established) if case.claim.is_claim else rule_on_label(case, established)

    checked = {at: cited.get(at) or rule_on_other(case, answers.get(at)) for at, case in enumerate(cases)}
    return {at: claim for at, claim in checked.items() if claim}
