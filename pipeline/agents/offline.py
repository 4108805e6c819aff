"""The stand-in for a model. It understands nothing: it picks the sources' own words, and says that it did."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pipeline.agents.briefing import Briefing
from pipeline.agents.digest import digest
from pipeline.llm.messages import Json

NOTICE = "Offline: no model read this."
SHORTEST_DIGEST = 400
MOST_QUOTES = 5


def answer(task: str, briefing: Briefing, schema: Json | None, hints: Json) -> Any:
    if task in TASKS:
        return (_Filler(schema, briefing, hints).others(schema) if schema else {}) | TASKS[task](briefing, hints)
    return _Filler(schema, briefing, hints).filled(schema) if schema else _text(briefing, hints)


def _propose(briefing: Briefing, hints: Json) -> Json:
    listed = re.findall(r"^\s*(?:[-*+]|\d+[.)])\s+(.+)", briefing.artifacts["program"], re.MULTILINE)
    topic = next((item for item in listed if item[:150] not in briefing.artifacts["already covered"]), None)
    return {"grounds": "Offline, the first of the program's priorities that is not covered is taken.", "topic": topic}


def _queries(briefing: Briefing, hints: Json) -> Json:
    return {"queries": [] if "research so far" in briefing.artifacts else [_title(briefing)], "language": "en"}


def _plan(briefing: Briefing, hints: Json) -> Json:
    section = {"heading": "", "point": _title(briefing), "passages": [], "words": _length(hints)}
    blank = dict.fromkeys(["reader", "thesis", "objection"], NOTICE)
    return blank | {
        "enough_evidence": True,
        "missing": [],
        "title": _title(briefing),
        "description": "What the sources say on the subject, in their own words.",
        "tags": [],
        "references_heading": "References",
        "sections": [section],
    }


def _text(briefing: Briefing, hints: Json) -> str:
    quoted = digest([*briefing.excerpts, *briefing.own_excerpts], briefing.brief, words=_length(hints))
    title = f"# {_title(briefing)}\n\n" if hints.get("is_article") else ""
    if quoted:
        return title + quoted
    return f"{title}{NOTICE} There was no source to quote, so all that can be given is the brief.\n\n{briefing.brief}"


def _revise(briefing: Briefing, hints: Json) -> Json:
    """Without a model, all that can be done is to cut what the audit faulted and to make up the length."""
    feedback = "\n".join(each.text for each in briefing.feedback)
    faulted = sorted({int(number) for number in re.findall(r"^- ¶(\d+), ", feedback, re.MULTILINE)} - {1})
    edits = [{"paragraph": number, "text": "", "action": "delete"} for number in faulted]
    shortfall = _length(hints) - hints["words"] if hints["words"] < hints.get("min_words", 0) else 0
    more = digest(briefing.excerpts, briefing.brief, words=shortfall, quoted_in=briefing.artifacts["draft"])
    added = [{"paragraph": hints["paragraphs"], "text": more, "action": "insert_after"}] if more else []
    return {"edits": edits + added}


def _share_supported(briefing: Briefing) -> float:
    audits = (
        re.match(r"(\d+) of (\d+) claims? supported", text.replace(",", "")) for text in briefing.artifacts.values()
    )
    return next((int(found[1]) / int(found[2]) for found in audits if found), 0)


@dataclass(frozen=True)
class _Filler:
    """It raises no objection, so a choice is the first one. A score is the share of claims that passed the audit."""

    root: Json
    briefing: Briefing
    hints: Json

    def others(self, schema: Json) -> Json:
        """The fields that a flow asks for beside a built-in task's own."""
        return self.filled(schema) if "edits" in schema["properties"] else {}

    def filled(self, schema: Json, name: str = "") -> Any:
        if "$ref" in schema:
            return self.filled(self.root["$defs"][schema["$ref"].rpartition("/")[2]], name)
        if "const" in schema or "enum" in schema:
            return schema.get("enum", [schema.get("const")])[0]
        if "anyOf" in schema:
            return self.filled(schema["anyOf"][0], name)
        kind = schema.get("type", "string")
        match kind if isinstance(kind, str) else kind[0]:
            case "object":
                return {name: self.filled(field, name) for name, field in schema.get("properties", {}).items()}
            case "array":
                return self._items(schema, name)
            case "number" | "integer":
                least = schema.get("minimum", 0)
                return least + int(_share_supported(self.briefing) * (schema.get("maximum", least) - least))
            case "boolean":
                return True
            case "null":
                return None
            case _:
                return self._words(name)[: schema.get("maxLength")]

    def _items(self, schema: Json, name: str) -> list[Any]:
        items = schema.get("items", {})
        if "finding" in name and items.get("type") == "string" and (quotes := self._quotes()):
            return quotes[: schema.get("maxItems", MOST_QUOTES)]
        return [self.filled(items) for _ in range(schema.get("minItems", 0))]

    def _quotes(self) -> list[str]:
        quoted = digest(self.briefing.excerpts, self.briefing.brief, words=SHORTEST_DIGEST)
        return [line for line in quoted.splitlines() if line.startswith("> ")]

    def _words(self, name: str) -> str:
        if name == "text":
            return _text(self.briefing, self.hints)
        if "draft" in name and (draft := self.briefing.artifacts.get("draft.md")):
            return draft
        return NOTICE if self.hints.get("reviews") else f"{NOTICE} The brief was: {_title(self.briefing)}"


def _title(briefing: Briefing) -> str:
    return briefing.brief.strip().partition("\n")[0].lstrip("# ")[:200] or "Untitled"


def _length(hints: Json) -> int:
    return max(SHORTEST_DIGEST, int(hints.get("min_words", 0) * 1.1))


TASKS: dict[str, Callable[[Briefing, Json], Any]] = {
    "propose": _propose,
    "queries": _queries,
    "plan": _plan,
    "revise": _revise,
}
