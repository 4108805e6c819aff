"""What readers may know of how a post was checked. All of it is public."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict

OverrideKind = Literal["approved", "review_skipped", "publication_forced", "vouched"]

VERDICTS = {  # In words, for readers and editors alike.
    "supported": "Supported",
    "partial": "Partly supported",
    "unsupported": "Unsupported",
    "contradicted": "Contradicted",
    "unreachable": "Source unreachable",
    "uncited": "No source",
    "opinion": "Opinion",
    "own": "Author’s own",
}
_OVERRIDES = {
    "approved": "An editor approved a step",
    "review_skipped": "A review was skipped",
    "publication_forced": "Published by hand, ahead of the remaining checks",
    "vouched": "An editor vouched for a claim",
}


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Quotation(_Value):
    source: str
    text: str


class Claim(_Value):
    text: str
    paragraph: int  # Of the body, from 1. The headline is 0.
    verdict: str
    sources: tuple[str, ...] = ()  # Ids among the record's sources.
    evidence: tuple[Quotation, ...] = ()
    withheld: bool = False  # It rests on a source that is not public.
    note: str = ""
    vouched: bool = False
    borrowed: bool = False

    @property
    def finding(self) -> str:
        return VERDICTS.get(self.verdict, self.verdict)


class RecordedSource(_Value):
    id: str
    title: str
    url: str = ""
    public: bool
    retrieved: date
    digest: str = ""  # Of the copy that was checked.


class Check(_Value):
    """A gate's verdict on the exact text of the post."""

    name: str
    by: Literal["model", "person"]
    passed: bool
    score: float | None = None

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").replace("-", " ").capitalize()


class Override(_Value):
    kind: OverrideKind
    step: str = ""
    date: date

    @property
    def wording(self) -> str:
        return _OVERRIDES[self.kind] + (f" ({self.step.replace('_', ' ')})" if self.step else "")


class Record(_Value):
    claims: tuple[Claim, ...] = ()
    sources: tuple[RecordedSource, ...] = ()
    checks: tuple[Check, ...] = ()
    overrides: tuple[Override, ...] = ()
    written_by_people: tuple[str, ...] = ()  # Sentences of the post.
    edited_since: bool = False  # The text was changed by hand after these checks. Changed claims are left out.

    @property
    def scored_claims(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.verdict not in ("opinion", "own")]

    def summary(self, *, checked: bool) -> str:
        if not self.claims and not checked:
            return "The citations of this post were not checked."
        claims = self.scored_claims
        supported = sum(claim.verdict == "supported" for claim in claims)
        vouched = sum(claim.vouched and claim.verdict != "supported" for claim in claims)
        sentences = [
            f"Claims found to be supported by their sources: {supported} of {len(claims)}."
            if claims
            else "The citation check found no claims that need a source.",
            f"An editor vouched for {vouched} more." if vouched else "",
            "The text has been edited since, and the changes were not checked." if self.edited_since else "",
            "" if checked or self.edited_since else "The post did not pass the citation check.",
        ]
        return " ".join(filter(None, sentences))
