"""How well a judge agrees with labelled claims."""

import json
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field, ValidationError, field_validator

from pipeline.citations.cases import Case, open_cases
from pipeline.citations.claims import Claim
from pipeline.citations.sources import NumberedText, SourceText
from pipeline.errors import BadInput

_TRUE = ("supported", "true", "1")
_FAULTY = ("partial", "unsupported", "contradicted", "partially_supported", "not_supported", "refuted", "false", "0")


class Labelled(BaseModel, str_strip_whitespace=True):
    id: str | int = ""
    claim: str = Field(min_length=1)
    source_title: str = ""
    source_text: str = Field(min_length=1)
    label: bool

    @field_validator("label", mode="before")
    @classmethod
    def _is_true(cls, written: object) -> bool:
        label = str(written).strip().lower().replace(" ", "_")
        if label not in _TRUE + _FAULTY:
            raise ValueError("write supported, partial, unsupported or contradicted")
        return label in _TRUE

    def as_case(self, source_id: str) -> Case:
        source = SourceText(id=source_id, title=self.source_title, text=self.source_text, digest=source_id)
        claim = Claim(self.claim, self.claim, 1, "prose", cites=(source_id,))
        return open_cases([claim], {source_id: source}, NumberedText("", ""))[0]


class Agreement(BaseModel):
    """A rate is null where the file has no claim of that kind."""

    balanced_accuracy: float | None
    false_accepts: int
    false_accept_rate: float | None
    false_rejects: int
    false_reject_rate: float | None

    @classmethod
    def of(cls, labels: Sequence[bool], accepted: Sequence[bool]) -> Self:
        pairs = list(zip(labels, accepted, strict=True))
        accepts, rejects = pairs.count((False, True)), pairs.count((True, False))
        accept_rate, reject_rate = _rate(accepts, labels.count(False)), _rate(rejects, labels.count(True))
        return cls(
            balanced_accuracy=None
            if accept_rate is None or reject_rate is None
            else 1 - (accept_rate + reject_rate) / 2,
            false_accepts=accepts,
            false_accept_rate=accept_rate,
            false_rejects=rejects,
            false_reject_rate=reject_rate,
        )


def read_labelled(text: str, origin: str) -> list[Labelled]:
    lines = enumerate(text.split("\n"), 1)
    if not (rows := [_row(line, f"{origin}:{number}") for number, line in lines if line.strip()]):
        raise BadInput(f"{origin} holds no claims.")
    return rows


def _row(line: str, place: str) -> Labelled:
    try:
        return Labelled.model_validate(json.loads(line))
    except ValidationError as error:
        fault = error.errors()[0]
        said = f"{'.'.join(map(str, fault['loc'])) or 'line'}: {fault['msg'].removeprefix('Value error, ')}"
    except ValueError, RecursionError:
        said = "This is not JSON"
    raise BadInput(f"{place}: {said}. Each line is one object with claim, source_text and label.")


def _rate(count: int, total: int) -> float | None:
    return count / total if total else None
