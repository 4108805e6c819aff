"""The answers that the built-in kinds of step ask for.

Each item of a list ends in a short field, since some models stop a list after an item that ends in long text.
"""

from typing import Literal

from pydantic import Field

from pipeline.llm.messages import Json
from pipeline.values import StrictValue

TEXT = "text"  # The field of an agent's schema that is saved as its artifact. The others are then facts about it.


class TopicProposal(StrictValue):
    grounds: str = Field(description="Why this topic, or why there is none, in a sentence.")
    topic: str | None


class Queries(StrictValue):
    queries: list[str] = Field(max_length=10)
    language: str = Field(description="The two-letter code of the language that most of the queries are in.")


class PlannedSection(StrictValue):
    heading: str = Field(description="Empty for the opening.")
    point: str = Field(description="What the section establishes, in a sentence.")
    passages: list[int] = Field(description="The numbers of the passages that belong here.")
    words: int = Field(ge=0)


class ArticlePlan(StrictValue):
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


class Edit(StrictValue):
    paragraph: int
    text: str
    action: Literal["replace", "insert_after", "delete"]


class Edits(StrictValue):
    edits: list[Edit]


class SeamEdits(Edits):
    pass


def asks_for_text(schema: Json | None) -> bool:
    field = schema["properties"].get(TEXT) if schema else {"type": "string"}
    return isinstance(field, dict) and field.get("type") == "string"


def with_edits(schema: Json) -> Json:
    """The same fields, with edits in place of the whole text."""
    edits = Edits.answer_schema()
    return schema | {
        "$defs": schema.get("$defs", {}) | edits["$defs"],
        "properties": edits["properties"] | {name: each for name, each in schema["properties"].items() if name != TEXT},
        "required": ["edits", *(name for name in schema.get("required", []) if name != TEXT)],
    }


def improvable(schema: Json | None) -> Json:
    """For a later pass, which may leave the last answer as it is."""
    closed = {"type": "object", "additionalProperties": False}
    answer = dict(schema or closed | {"properties": {TEXT: {"type": "string"}}, "required": [TEXT]})
    shared: Json = {key: answer.pop(key) for key in ("$schema", "$defs") if key in answer}
    improved = {
        "description": "Your previous answer, whole and made better. Null if you find nothing to improve.",
        "anyOf": [{"type": "null"}, answer],
    }
    return {"title": "Improvement", **closed, "properties": {"improved": improved}, "required": ["improved"], **shared}
