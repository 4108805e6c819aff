"""The answers that the built-in kinds of step ask for.

Each item of a list ends in a short field, since some models stop a list after an item that ends in long text.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TopicProposal(Shape):
    grounds: str = Field(description="Why this topic, or why there is none, in a sentence.")
    topic: str | None


class Queries(Shape):
    queries: list[str] = Field(max_length=10)
    language: str = Field(description="The two-letter code of the language that most of the queries are in.")


class PlannedSection(Shape):
    heading: str = Field(description="Empty for the opening.")
    point: str = Field(description="What the section establishes, in a sentence.")
    facts: list[str] = Field(description="A few words each, with the source's id.")
    words: int = Field(ge=0)


class ArticlePlan(Shape):
    enough_evidence: bool
    missing: list[str] = Field(description="What to search for. Empty if the evidence is enough.")
    reader: str
    thesis: str
    objection: str
    title: str = Field(min_length=1)
    description: str
    tags: list[str] = Field(description="Two to five, in lower case.")
    references_heading: str = Field(description="The word for 'References' in the article's language.")
    sections: list[PlannedSection] = Field(min_length=1, max_length=30)


class Edit(Shape):
    paragraph: int
    text: str
    action: Literal["replace", "insert_after", "delete"]


class Edits(Shape):
    edits: list[Edit]


class SeamEdits(Edits):
    pass
