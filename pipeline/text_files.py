"""The small text files that people write: flows, prompts, settings and drafts."""

import re
from pathlib import Path

from pipeline.errors import BadInput

MAX_BYTES = 1_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decoded(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def decoded(data: bytes, origin: str) -> str:
    if len(data) > MAX_BYTES:
        raise BadInput(f"{origin} is over the limit of {MAX_BYTES:,} bytes.")
    try:
        return plain(data.decode(), origin)
    except UnicodeDecodeError:
        raise BadInput(f"{origin} is not UTF-8 text. Save it again as UTF-8.") from None


def plain(text: str, origin: str) -> str:
    """The same text from whichever system it was saved on."""
    if re.search("[\0\ud800-\udfff]", text):
        raise BadInput(f"{origin} is not UTF-8 text. Save it again as UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
