"""CSV in which nothing that a person or a model wrote can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

ROWS_A_CHUNK = 500
# Also after a semicolon, tab or line break, where a spreadsheet set to another separator would start a cell.
_FORMULA = re.compile(r"""((?:^|[;\t\r\n])[ "]*)(?=\s?[=+\-@＝＋－＠])""")


def inert(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield "\ufeff"  # Without it, Excel misreads accents.
    rest, chunk = iter(rows), list[Sequence[object]]([header])
    while chunk:
        text = io.StringIO()
        csv.writer(text).writerows(map(inert, row) for row in chunk)
        yield text.getvalue()
        chunk = list(islice(rest, ROWS_A_CHUNK))
