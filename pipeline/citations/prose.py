import re

from memory.words import count_words
from pipeline.citations.claims import find_claims

_SOURCE_IDS = re.compile(r" ?\[S\d[^\[\]]{0,200}\]")


def body_words(markdown: str) -> int:
    """The words of body prose: no headings, code, addresses, citation marks or reference list."""
    return sum(count_words(claim.checkable) for claim in find_claims(markdown))


def without_source_ids(text: str) -> str:
    return _SOURCE_IDS.sub("", text)
