"""The parts of Anthropic's SDK that we use. Its thousands of types would add seconds to a start, and 40 MB."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["APIConnectionError", "APIStatusError", "Anthropic", "DefaultHttpxClient", "Stream", "transform_schema"]

_SELDOM_USED = ("anthropic.types", "anthropic.resources", "anthropic.lib")


@contextmanager
def _the_rest_on_first_use() -> Iterator[None]:
    mode, chooser = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, imported, names: imported.startswith(_SELDOM_USED))
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(chooser)


with _the_rest_on_first_use():
    from anthropic import Anthropic, APIConnectionError, APIStatusError, DefaultHttpxClient, Stream, transform_schema
