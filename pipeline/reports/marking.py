"""Marks each claim where it stands in the HTML of its paragraph."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString

_LETTER = re.compile(r"<[^>]*>|&#?\w+;|([^\W_])")
_LINK_END = re.compile(r"(?:(?!<a\b).)*?</a>", re.DOTALL)
_SENTENCE_END = re.compile(
    r"""(?:</(?:em|strong|del|code|a)>|[.!?。！？…%)”’」]|&quot;|&\#x27;
          |[ ]?\[[S\d, –-]+\]|[ ]?<a\b[^>]*>\[?\^?\d+\]?</a>|[ ]?\(<a\b[^>]*>[^<]*</a>\)|<(sup|span)\b.*?</\1>)*""",
    re.VERBOSE,
)
_FIRST_LETTERS = 12
# A citation's mark may stand within a sentence, and is not among the claim's letters.
_LONGEST_MARK = 60


class Marker(NamedTuple):
    """`opening` is a `<mark>` tag for each stretch of the claim's text, and `badge` is HTML to follow it."""

    text: str
    opening: str
    badge: str = ""


def with_marks(html: str, markers: Sequence[Marker]) -> SafeString:
    """`html` is a block from `publishing.html`, and the markers are in its order. One that is not found goes last."""
    places = [found for found in _LETTER.finditer(html) if found[1]]
    letters, parts, lost = "".join(place[1] for place in places), [], []
    done = cursor = 0
    for marker in markers:
        if not (found := list(_positions("".join(filter(str.isalnum, marker.text)), letters, cursor))):
            lost.append(marker.badge)
            continue
        start, end = max(places[found[0]].start(), done), _end_of_sentence(html, places[found[-1]].end())
        parts += [html[done:start], _wrapped(html[start:end], marker.opening), marker.badge]
        done, cursor = max(end, done), found[-1] + 1
    return SafeString("".join([*parts, html[done:], *lost]))


def _positions(wanted: str, letters: str, cursor: int) -> Iterator[int]:
    openings = (letters.find(wanted[:length], cursor) for length in (len(wanted), _FIRST_LETTERS, 3))
    at = next((found for found in openings if found >= 0), -1)
    for letter in wanted if at >= 0 else "":
        if (at := letters.find(letter, at, at + _LONGEST_MARK)) < 0:
            return
        yield at
        at += 1


def _end_of_sentence(html: str, last_letter: int) -> int:
    """Past its punctuation and citations, and outside any link, which a badge could not stand in."""
    link = _LINK_END.match(html, last_letter)
    ending = _SENTENCE_END.match(html, link.end() if link else last_letter)
    assert ending
    return ending.end()


def _wrapped(html: str, opening: str) -> str:
    return re.sub(
        r"<[^>]*>|([^<]+)", lambda part: f"{opening}{part[1]}</mark>" if (part[1] or "").strip() else part[0], html
    )
