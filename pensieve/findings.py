"""A recheck's finding as JSON, for the command line and the API."""

from datetime import datetime

from pydantic import AliasPath, Field

from pensieve.shapes import Maybe, Shape


class FindingOut(Shape):
    id: int
    slug: str = Field(validation_alias=AliasPath("post", "slug"))
    url: str = Field(validation_alias=AliasPath("page", "url"))
    title: str = Field(description="Of the source.")
    kind: str
    claims: list[str]
    was: str = Field(description="What the page said when the claim was checked.")
    now: str = Field(description="What stands in its place, if anything does.")
    problem: str = Field(description="Why the page gives no text.")
    status: str
    found_at: datetime
    closed_at: datetime | None
    closed_by: Maybe
    reason: str
