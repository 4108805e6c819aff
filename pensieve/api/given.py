"""What callers send: JSON bodies, ids and names."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja.parser import Parser
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import core_schema, from_json

from pipeline.errors import BadInput

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")
NO_NUL = "it holds a NUL character, which no text here can"


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(NO_NUL)
    return text


def one_of(values: Iterable[str]) -> GetPydanticSchema:
    """For a model's choices. As enums, the several called `Status` or `Kind` would share one name in the schema."""
    choices = core_schema.literal_schema(list(map(str, values)))
    return GetPydanticSchema(lambda source, handler: choices)


Id = Annotated[int, Field(ge=0, le=2**63 - 1)]
Name = Annotated[str, Field(max_length=200), AfterValidator(_storable)]


class Given(BaseModel):
    """A body. A misspelt field is refused, and one that is null counts as left out."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {name: value for name, value in data.items() if value is not None} if isinstance(data, dict) else data

    def but(self, **read: Any) -> dict[str, Any]:
        """The fields as an action's arguments, with some replaced by what they name."""
        return dict(self) | read


class ReasonIn(Given):
    reason: str = Field(description="It goes into the audit trail.")


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """Unlike the standard parser, this one refuses deep nesting, NaN and halves of surrogate pairs."""
        body = request.body.removeprefix(b"\xef\xbb\xbf")
        if b"\\u0000" in body and _ESCAPED_NUL.search(body):
            raise BadInput(f"The body cannot be used: {NO_NUL}.")
        try:
            return from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise BadInput(f"The body is not JSON in UTF-8: {error}.") from None

    def parse_querydict(self, data: MultiValueDict[str, Any], list_fields: list[str], request: HttpRequest) -> Any:
        return {
            name: value for name, value in super().parse_querydict(data, list_fields, request).items() if value != ""
        }
