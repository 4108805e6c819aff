from collections.abc import Iterator

from pipeline.errors import BadInput
from pipeline.llm.messages import Json
from pipeline.llm.sdk import transform_schema


def enforceable(schema: Json) -> Json:
    """The part of a schema that services can hold a model to. Bounds move into the descriptions."""
    cannot = f"The output schema {schema.get('title', '')!r} cannot be sent to a model."
    if any(_is_open_map(part) for part in _parts(schema)):
        # It would be sent as an object that must be empty.
        raise BadInput(f"{cannot} Give each object its properties, or use a list of records.")
    try:
        return transform_schema({key: value for key, value in schema.items() if key not in ("$schema", "$id")})
    except ValueError, TypeError:
        raise BadInput(f"{cannot} Give each value a type.") from None


def _is_open_map(schema: Json) -> bool:
    kind = schema.get("type")
    is_object = "object" in (kind if isinstance(kind, list) else [kind])
    return is_object and not schema.get("properties") and schema.get("additionalProperties") is not False


def _parts(schema: object) -> Iterator[Json]:
    if isinstance(schema, dict):
        yield schema
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        listed = [part for key in ("anyOf", "oneOf", "allOf") for part in schema.get(key, [])]
        for part in [*named, *listed, schema.get("items")]:
            yield from _parts(part)
