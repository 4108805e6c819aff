from memory.words import count_words
from pipeline.citations.claims import find_claims


def body_words(markdown: str) -> int:
    """The words of body prose: no headings, code, addresses, citation marks or reference list."""
    return sum(count_words(claim.checkable) for claim in find_claims(markdown))
