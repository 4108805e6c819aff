"""Which of a record's claims each citation in a post stands for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from markdown_it.tree import SyntaxTreeNode

from publishing.record import Claim, Record

_WITH_WORDS = ("text", "code_inline", "math_inline", "math_inline_double")


def letters(text: str) -> str:
    """What is left to compare once markup, spacing and punctuation no longer count."""
    return "".join(filter(str.isalnum, text))


class CitedClaims:
    """A citation stands for the claims on its source from the last citation of that source in its block up to it."""

    def __init__(self, record: Record) -> None:
        self._by_paragraph: dict[int, list[Claim]] = defaultdict(list)
        for claim in record.claims:
            self._by_paragraph[claim.paragraph].append(claim)
        self._found: dict[tuple[SyntaxTreeNode, str], list[Claim]] | None = None

    def at(self, citation: SyntaxTreeNode, source: str) -> list[Claim]:
        if self._found is None:
            root = citation
            while root.parent:
                root = root.parent
            blocks = enumerate(root.children, 1)
            self._found = dict(pair for number, block in blocks for pair in _match(block, self._by_paragraph[number]))
        return self._found.get((citation, source), [])


def _match(block: SyntaxTreeNode, claims: Sequence[Claim]) -> Iterator[tuple[tuple[SyntaxTreeNode, str], list[Claim]]]:
    text, citations = "", []
    for node in block.walk():
        if node.type == "citation":
            citations.append((node, len(text)))
        elif node.type in _WITH_WORDS and not (node.parent and node.parent.type == "image"):
            text += letters(node.content)
    spans = list(_spans(text, claims))
    previous: dict[str, int] = defaultdict(int)
    for node, offset in citations:
        for source in node.meta["ids"]:
            near = (claim for claim, start, end in spans if start < offset and end > previous[source])
            yield (node, source), [claim for claim in near if source in claim.sources]
            previous[source] = offset


def _spans(text: str, claims: Sequence[Claim]) -> Iterator[tuple[Claim, int, int]]:
    end = 0
    for claim in claims:
        words = letters(claim.text)
        if (start := text.find(words, end)) >= 0:
            end = start + len(words)
            yield claim, start, end
