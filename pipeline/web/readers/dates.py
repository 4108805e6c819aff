import re
from contextlib import suppress
from datetime import UTC, datetime

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_FORMS = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


def iso_date(written: str) -> str:
    """Empty unless the day is beyond doubt, which in 01/02/2024 it is not."""
    year_first = _YEAR_FIRST.match(written.strip())
    words = year_first.groups() if year_first else written.replace(",", " ").split()[:3]
    for form in _FORMS:
        with suppress(ValueError):
            return datetime.strptime(" ".join(words), form).replace(tzinfo=UTC).date().isoformat()
    return ""
