"""Fitting text into a number of tokens."""

import re
from collections.abc import Iterator

_BYTES_PER_TOKEN = 4  # Counting bytes keeps the estimate near the truth in scripts other than Latin.
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def tokens_in(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_PER_TOKEN)


def opening(text: str, tokens: int) -> str:
    """As much of the text as fits, ending with a paragraph or a sentence if one ends late enough."""
    most = text[: tokens * _BYTES_PER_TOKEN].encode()[: tokens * _BYTES_PER_TOKEN].decode(errors="ignore")
    if most == text:
        return text
    ends = (at + len(gap) for gap in _BREAKS if (at := most.rfind(gap, len(most) // 2)) >= 0)
    return most[: next(ends, len(most))]


def pieces(text: str, tokens: int) -> Iterator[str]:
    """The whole text in parts. Each part of a section repeats its heading, which tells what it is and how old."""
    for section in re.split(r"^(?=#{1,6} )", text, flags=re.MULTILINE):
        heading, _, rest = section.partition("\n") if re.match(r"#{1,6} .{,200}\n", section) else ("", "", section)
        while rest := rest.lstrip():
            part = opening(rest, tokens)
            rest = rest[len(part) :]
            yield f"{heading}\n\n{part}".strip()
