"""The bases of what is passed between the parts of the pipeline, and never changed on the way."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


def _without_field_titles(schema: dict[str, Any]) -> None:
    """They only repeat the names, and a model is paid to read them."""
    for field in schema.get("properties", {}).values():
        field.pop("title", None)


class StrictValue(Value):
    """For what a person or a model wrote, in which an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid", json_schema_extra=_without_field_titles)

    @classmethod
    @cache
    def answer_schema(cls) -> dict[str, Any]:
        """Shared, so it must not be changed."""
        return cls.model_json_schema()
