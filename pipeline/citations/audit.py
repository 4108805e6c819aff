"""The citation audit: every published sentence against the stored copies of what it cites."""

from collections.abc import Mapping

from pipeline.citations.borrowing import find_borrowings
from pipeline.citations.cases import Case, open_cases
from pipeline.citations.claims import read_article
from pipeline.citations.evidence import ask_about
from pipeline.citations.questions import Answer, Judge, Question
from pipeline.citations.rulings import Established, rule_on_cited, rule_on_label, rule_on_uncited, rule_on_unretrieved
from pipeline.citations.sources import Snapshot, SourceText, snapshot_of
from pipeline.citations.verdicts import Audit, CheckedClaim

__all__ = ["Answer", "Audit", "CheckedClaim", "Judge", "Question", "SourceText", "audit"]


def audit(
    markdown: str, sources: Mapping[str, SourceText], judge: Judge, *, own_text: str = "", math: bool = False
) -> Audit:
    """`sources` is only what was really retrieved; `own_text` is the brief and whatever a person wrote.

    The judge is called at most once, with each distinct question.
    """
    own = _own_words(own_text, math)
    pieces = read_article(markdown, math=math)
    cases = open_cases(pieces, sources, own)
    questions = {at: ask_about(case.claim, case.sources) for at, case in enumerate(cases) if case.needs_judging}
    answers = _ask(judge, questions)
    cited = {at: rule_on_cited(cases[at], answer) for at, answer in answers.items() if cases[at].sources}
    supported = [claim for claim in cited.values() if claim.verdict == "supported"]
    established = Established(supported, own, [snapshot_of(source) for source in sources.values()])
    checked = {at: cited.get(at) or _rule_on_other(case, answers.get(at), established) for at, case in enumerate(cases)}
    keys = {at: question.key for at, question in questions.items()}
    borrowed = find_borrowings(pieces, sources)
    more = {at: {"key": keys.get(at, ""), "borrowed": borrowed.get(at, ())} for at in checked}
    return Audit(claims=tuple(claim.model_copy(update=more[at]) for at, claim in checked.items() if claim))


def _own_words(own_text: str, math: bool) -> Snapshot:
    pieces = read_article(own_text, math=math)
    images = [address for piece in pieces if piece.place == "image" for address in piece.cites]
    return Snapshot("", "\n".join([piece.text for piece in pieces] + images))


def _ask(judge: Judge, questions: Mapping[int, Question]) -> dict[int, Answer]:
    distinct = list(dict.fromkeys(questions.values()))
    answers = dict(zip(distinct, judge(distinct) if distinct else (), strict=True))
    return {at: answers[question] for at, question in questions.items()}


def _rule_on_other(case: Case, answer: Answer | None, established: Established) -> CheckedClaim | None:
    if case.unretrieved:
        return rule_on_unretrieved(case)
    if case.claim.is_claim:
        return rule_on_uncited(case, answer, established)
    return rule_on_label(case, established)
