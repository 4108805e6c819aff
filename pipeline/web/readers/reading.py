"""What every reader gives back."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

MB = 1_000_000

# Controls, soft hyphens, zero-width spaces, direction overrides, surrogates, non-characters and invisible tags.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


class Refusal(Exception):
    """Why there is no text, worded to follow "FILE cannot be read: "."""


@dataclass(frozen=True)
class Reading:
    text: str
    main_text: str = ""
    titles: Sequence[str] = ()  # Best first.
    author: str = ""
    publisher: str = ""
    published: str = ""


def one_line(text: str) -> str:
    seen = text if text.isprintable() else _UNSEEN.sub("", text)
    spelled_out = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), seen)
    return " ".join(unicodedata.normalize("NFC", spelled_out).split())


def tidy(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text.splitlines())))
