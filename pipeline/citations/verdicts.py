"""The audit's result."""

import hashlib
import json
from collections import Counter
from typing import Literal

from pipeline.citations.questions import JudgeVerdict
from pipeline.values import Value

Verdict = Literal[JudgeVerdict, "unreachable", "uncited", "own"]


class Evidence(Value):
    """A sentence copied from a snapshot. Outside the main content it may be a reader's comment."""

    source: str
    number: int
    text: str
    outside_main: bool = False


class Borrowing(Value):
    """Words of the article that stand in a source, and not in quote marks."""

    source: str
    words: str


class Lead(Value):
    """A source that a claim does not cite, and that would carry it or else contradicts it."""

    source: str
    title: str
    url: str = ""
    carries: bool
    evidence: tuple[Evidence, ...]


class CheckedClaim(Value):
    text: str
    line: int
    verdict: Verdict
    paragraph: int = 1
    cites: tuple[str, ...] = ()  # As written, or as they cover it.
    sources: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    unretrieved: tuple[str, ...] = ()  # Ids, links and markers that lead to no snapshot.
    unconfirmed: tuple[str, ...] = ()  # Figures and quotations.
    borrowed: tuple[Borrowing, ...] = ()
    leads: tuple[Lead, ...] | None = None  # None where nobody looked.
    vouched: bool = False  # An editor answers for it, whatever the verdict.
    note: str = ""
    key: str = ""  # The question's, if a judge was asked.

    @property
    def identity(self) -> str:
        """The same for this exact sentence with these citations, wherever it stands."""
        return hashlib.sha256(json.dumps([self.text, sorted(self.cites)]).encode()).hexdigest()

    @property
    def is_scored(self) -> bool:
        return self.verdict not in ("opinion", "own")

    @property
    def fails(self) -> bool:
        return self.is_scored and self.verdict != "supported" and not self.vouched

    @property
    def is_problem(self) -> bool:
        return self.fails or (bool(self.borrowed) and not self.vouched)


class Audit(Value):
    """A heading, caption or reference is among the claims only when something is wrong with it."""

    claims: tuple[CheckedClaim, ...]

    def facts(self) -> dict[str, float]:
        verdicts = Counter(claim.verdict for claim in self.claims)
        scored = sum(claim.is_scored for claim in self.claims)
        failed = [claim for claim in self.claims if claim.fails]
        return {
            "claims": scored,
            "supported": verdicts["supported"],
            "vouched": scored - len(failed) - verdicts["supported"],
            "pass_rate": (scored - len(failed)) / scored if scored else 1.0,
            "contradicted": sum(claim.verdict == "contradicted" for claim in failed),
            "unretrieved": sum(claim.verdict == "unreachable" for claim in failed),
            "unconfirmed": sum(bool(claim.unconfirmed) for claim in failed),
            "borrowed": sum(bool(claim.borrowed) and not claim.vouched for claim in self.claims),
            "opinion": verdicts["opinion"],
            "own": verdicts["own"],
        }
