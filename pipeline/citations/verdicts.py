"""The audit's result."""

from collections import Counter
from typing import Literal

from pipeline.citations.questions import Finding, Frozen

Verdict = Literal[Finding, "unreachable", "uncited", "own"]


class Evidence(Frozen):
    """A sentence copied from a snapshot. Outside the main content it may be a reader's comment."""

    source: str
    number: int
    text: str
    outside_main: bool = False


class CheckedClaim(Frozen):
    text: str
    line: int
    verdict: Verdict
    sources: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    unretrieved: tuple[str, ...] = ()  # Ids, links and markers that lead to no snapshot.
    unconfirmed: tuple[str, ...] = ()  # Figures and quotations.
    note: str = ""
    key: str = ""  # The question's, if a judge was asked.

    @property
    def is_scored(self) -> bool:
        return self.verdict not in ("opinion", "own")


class Audit(Frozen):
    """A heading, caption or reference is among the claims only when something is wrong with it."""

    claims: tuple[CheckedClaim, ...]

    def facts(self) -> dict[str, float]:
        verdicts = Counter(claim.verdict for claim in self.claims)
        scored = sum(claim.is_scored for claim in self.claims)
        return {
            "claims": scored,
            "supported": verdicts["supported"],
            "pass_rate": verdicts["supported"] / scored if scored else 0.0,
            "contradicted": verdicts["contradicted"],
            "unretrieved": verdicts["unreachable"],
            "unconfirmed": sum(bool(claim.unconfirmed) for claim in self.claims),
            "opinion": verdicts["opinion"],
            "own": verdicts["own"],
        }
