import re
from collections.abc import Sequence

from pipeline.web.readers.decoding import decode_text
from pipeline.web.readers.reading import Reading, one_line
from pipeline.web.readers.wrapping import unwrap

_NOT_A_HEADING = re.compile(r"[.,;:!。]['\"’”)]?$|^(To|From|Date): |^Copyright\b|^[-*•{\[<]|[/\\]\S+[/\\]|\S[,;|]\S|\t")
_VERSION = re.compile(r"Version \d[\d.]*")


def read(data: bytes, content_type: str) -> Reading:
    paragraphs = unwrap(decode_text(data, content_type))
    return Reading("\n".join(paragraphs), titles=[_heading(paragraphs)])


def _heading(paragraphs: Sequence[str]) -> str:
    """A short first line that is no sentence, with the version under it: two editions need two titles."""
    if len(paragraphs) < 2 or len(paragraphs[0]) > 100 or _NOT_A_HEADING.search(paragraphs[0]):
        return ""
    heading, version = paragraphs[0].strip("#= "), _VERSION.match(one_line(paragraphs[1]))
    return f"{heading}, {version[0]}" if version else heading
