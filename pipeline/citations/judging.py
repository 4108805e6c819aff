"""Putting questions to a model and reading its answers. Calling it is the caller's business."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any, get_args

from pydantic import BaseModel, ValidationError, field_validator, model_validator

from pipeline.citations.questions import Answer, Derivation, Excerpt, JudgeVerdict, Operation, Question, Reference

JUDGE_PROMPT = files(__package__).joinpath("judge.md").read_text(encoding="utf-8")

_MARKER = re.compile(r"<(?=\s*/?\s*(?:[SN]\d+|claims?)\b)", re.IGNORECASE)
_REFERENCE = re.compile(r"\[?(?:(.+):)?\s*(\d{1,9})\]?")


def _record(*, optional: Sequence[str] = (), **properties: dict[str, Any]) -> dict[str, Any]:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _list_of(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


# Each record ends with a short field: after long free text, a model may close the whole list.
_DERIVATION = _record(
    figure={"type": "string"},
    inputs=_list_of({"type": "number"}),
    operation={"type": "string", "enum": list(get_args(Operation))},
)
_VERDICT = _record(
    claim={"type": "integer"},
    evidence=_list_of({"type": "string"}),
    derived=_list_of(_DERIVATION),
    note={"type": "string"},
    verdict={"type": "string", "enum": list(get_args(JudgeVerdict))},
    optional=["derived", "note"],
)
ANSWER_SCHEMA: dict[str, Any] = {
    "title": "Verdicts",
    **_record(
        verdicts=_list_of({"anyOf": [{"type": "string"}, _VERDICT]}),
        opinion=_list_of({"type": "integer"}),
        optional=["opinion"],
    ),
}


class _Verdict(BaseModel):
    claim: int
    evidence: list[str] = []
    derived: list[Derivation] = []
    note: str = ""
    verdict: JudgeVerdict

    @model_validator(mode="before")
    @classmethod
    def _from_a_line(cls, given: object) -> object:
        """A line takes a model less than half as long to write as a record."""
        if not isinstance(given, str):
            return given
        claim, *rest = given.replace(",", " ").split() or [""]
        return {"claim": claim.rstrip(".:"), "evidence": rest[:-1], "verdict": "".join(rest[-1:])}

    @field_validator("verdict", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value


class _Verdicts(BaseModel):
    verdicts: list[_Verdict]
    opinion: list[int] = []

    def each(self) -> list[_Verdict]:
        only_listed = set(self.opinion) - {verdict.claim for verdict in self.verdicts}
        return [*self.verdicts, *(_Verdict(claim=number, verdict="opinion") for number in only_listed)]


def present(batch: Sequence[Question]) -> str:
    """The user message. Claims are numbered from 1, in the batch's order."""
    excerpts = {excerpt.source: excerpt for question in batch for excerpt in question.excerpts}
    shown = _shown(batch)
    sources = [_source(excerpt, shown[source]) for source, excerpt in excerpts.items()]
    above = ["", *(question.claim for question in batch)]
    claims = "\n".join(_claim(number, question, above[number - 1]) for number, question in enumerate(batch, 1))
    return "\n\n".join(
        [*sources, f"<claims>\n{claims}\n</claims>", f"Give one verdict for each claim, from 1 to {len(batch)}."]
    )


def read_answers(batch: Sequence[Question], data: object) -> list[Answer]:
    """The answers in the batch's order, or a ValueError that tells the model everything it must mend."""
    verdicts = _parse(data)
    shown = _shown(batch)
    answers, faults = [], []
    for number, question in enumerate(batch, 1):
        given = [verdict for verdict in verdicts if verdict.claim == number]
        try:
            answers.append(_answer(question, given, shown))
        except ValueError as fault:
            faults.append(f"Claim {number} {fault}")
    if faults:
        raise ValueError(" ".join([*faults, f"Answer again with one verdict for each of claims 1 to {len(batch)}."]))
    return answers


def _shown(batch: Iterable[Question]) -> dict[str, dict[int, str]]:
    shown: dict[str, dict[int, str]] = {}
    for excerpt in (excerpt for question in batch for excerpt in question.excerpts):
        shown.setdefault(excerpt.source, {}).update((each.number, each.text) for each in excerpt.sentences)
    return shown


def _source(excerpt: Excerpt, sentences: dict[int, str]) -> str:
    details = {"publisher": excerpt.publisher, "published": excerpt.published}
    attributes = "".join(f' {name}="{_attribute(value)}"' for name, value in details.items() if value)
    lines = [f"{number} {_inert(sentences[number])}" for number in sorted(sentences)]
    return "\n".join([f"<{excerpt.source}{attributes}>", *lines, f"</{excerpt.source}>"])


def _claim(number: int, question: Question, above: str) -> str:
    cites = " ".join(excerpt.source for excerpt in question.excerpts) or "none"
    before = "" if question.follows(above) else f"Before: {_inert(question.context) or '(nothing)'}\n"
    return f"{before}{number} [{cites}] {_inert(question.claim)}"


def _inert(text: str) -> str:
    """On one line and with none of our markers, so that it can pose neither as a sentence nor as a claim."""
    return _MARKER.sub("&lt;", " ".join(text.split()))


def _attribute(value: str) -> str:
    return re.sub(r'[<>"]', "", " ".join(value.split()))[:200]


def _parse(data: object) -> list[_Verdict]:
    try:
        return _Verdicts.model_validate(data).each()
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc'])) or 'the reply'}: {fault['msg']}" for fault in error.errors()[:5]]
        raise ValueError(f"The reply does not fit the schema ({'; '.join(faults)}).") from None


def _answer(question: Question, given: Sequence[_Verdict], shown: dict[str, dict[int, str]]) -> Answer:
    if len(given) != 1:
        raise ValueError("has more than one verdict." if given else "has no verdict.")
    verdict, cited = given[0], [excerpt.source for excerpt in question.excerpts]
    if not cited:
        # "Supported" by nothing is no objection, and no credit either. Code has dealt with figures and quotations.
        has_no_objection = verdict.verdict in ("opinion", "supported")
        return Answer(verdict="opinion" if has_no_objection else "unsupported", note=verdict.note)
    sentences = tuple(_reference(written, cited, shown) for written in verdict.evidence)
    if verdict.verdict == "supported" and not sentences:
        raise ValueError("is called supported, but has no evidence. Give the sentences that support it.")
    return Answer(verdict=verdict.verdict, sentences=sentences, note=verdict.note, derivations=tuple(verdict.derived))


def _reference(written: str, cited: Sequence[str], shown: dict[str, dict[int, str]]) -> Reference:
    match = _REFERENCE.fullmatch(written.strip())
    source = match and (match[1] or (cited[0] if len(cited) == 1 else None))
    if not match or not source:
        raise ValueError(f'has the evidence "{written[:40]}". Write a source and a sentence number: "{cited[0]}:12".')
    if source not in cited:
        raise ValueError(f"does not cite {source}. Judge it by {' and '.join(cited)} alone.")
    if int(match[2]) not in shown[source]:
        raise ValueError(f"points at sentence {match[2]} of {source}, which was not shown.")
    return Reference(source=source, number=int(match[2]))
