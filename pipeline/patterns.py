"""Regular expressions that users wrote. Python's own engine can take years over one, and stops every thread."""

from collections.abc import Callable
from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

MAX_PATTERN = 500


@lru_cache(maxsize=200)
def matcher(pattern: str) -> Callable[[str], bool]:
    """Whether a text holds the pattern, in time that grows only with its length."""
    if len(pattern) > MAX_PATTERN:
        raise ValueError(f"a pattern may have {MAX_PATTERN} characters")
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")).isinstance_python
    except SchemaError:
        raise ValueError(f"the pattern '{pattern}' looks around, refers back or repeats too often") from None
