"""What readers may know of how a post was checked. All of it is public."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict

OverrideKind = Literal["approved", "review_skipped", "publication_forced", "vouched", "published_by_hand"]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Quotation(_Value):
    source: str
    text: str


class Claim(_Value):
    text: str
    paragraph: int  # Of the body, from 1. The headline is 0.
    verdict: str
    sources: tuple[str, ...] = ()  # Ids among the record's sources, or addresses that the post links to.
    evidence: tuple[Quotation, ...] = ()
    withheld: bool = False  # It rests on a source that is not public.
    note: str = ""
    vouched: bool = False
    borrowed: bool = False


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
    by: Literal["model", "code", "person"]
    passed: bool
    score: float | None = None


class Override(_Value):
    kind: OverrideKind
    step: str = ""
    date: date


class Record(_Value):
    claims: tuple[Claim, ...] = ()
    sources: tuple[RecordedSource, ...] = ()
    checks: tuple[Check, ...] = ()
    overrides: tuple[Override, ...] = ()
    written_by_people: tuple[str, ...] = ()  # Sentences of the post.
