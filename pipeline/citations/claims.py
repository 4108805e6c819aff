"""An article as sentences, each with what it cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from markdown_it.tree import SyntaxTreeNode

from pipeline.citations.addresses import find_addresses
from pipeline.citations.inline import HIDDEN, Inline, Mark, read_inline
from pipeline.citations.references import References, first_line
from pipeline.library.sentences import sentence_spans
from publishing.markdown import parse, plain_text

Place = Literal["prose", "block quote", "heading", "table header", "caption", "image", "reference"]

_INTRODUCED = ("blockquote", "bullet_list", "ordered_list", "table")
_POINTER = re.compile(r"\W*(?:(?:sources?|see(?: also)?|via|from|出典|来源)\W*)?", re.IGNORECASE)
_SOURCE_LINE = re.compile(r"\W*(?:$|(?:sources?|出典|来源)\b)", re.IGNORECASE)
_CALLOUT = re.compile(r"\[!\w+\]|(?:note|tip|warning|caution|important|update|disclaimer|tl;dr)[:.]", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    """A sentence or a table row; `read_pieces` also gives every other published piece of text this shape."""

    text: str
    checkable: str  # The text with its code, math and addresses blanked out.
    line: int
    place: Place
    context: str = ""  # The paragraph.
    before: str = ""  # The sentence before, or a table's header.
    cites: tuple[str, ...] = ()  # Ids, addresses, and markers such as "[5]" that have no reference.
    bare: tuple[str, ...] = ()  # Addresses that were only written out, and so may be mentioned rather than cited.
    covered_by: tuple[str, ...] = ()  # With no citation of its own: the one that closes or introduces its block.
    is_item: bool = False  # Of a list or a table.

    @property
    def is_claim(self) -> bool:
        return self.place in ("prose", "block quote")

    @property
    def has_citation(self) -> bool:
        return any(target not in self.bare for target in self.cites)


def find_claims(markdown: str, *, math: bool = False) -> list[Claim]:
    return [piece for piece in read_pieces(markdown, math=math) if piece.is_claim]


def read_pieces(markdown: str, *, math: bool = False) -> Sequence[Claim]:
    """Everything published but code: the claims, and headings, captions and references too."""
    return _pieces(markdown, math)


@lru_cache(maxsize=16)
def _pieces(markdown: str, math: bool) -> Sequence[Claim]:
    tree = parse(markdown, math=math)
    return tuple(_Reader(References(tree)).blocks(tree.children, "prose"))


@dataclass
class _Reader:
    references: References
    last_text: str = ""

    def blocks(self, nodes: Sequence[SyntaxTreeNode], place: Place) -> Iterator[Claim]:
        read = [list(self._block(node, place)) for node in nodes]
        for node, before, pieces, after in zip(nodes, [[], *read], read, [*read[1:], []], strict=False):
            if node.type in _INTRODUCED:
                pieces = _cover(pieces, _source_line(after) or _lead_in(before))
                pieces = [replace(piece, is_item=node.type != "blockquote") for piece in pieces]
            elif node.type == "paragraph":
                pieces = _cover(pieces, _source_line(after))
            yield from pieces

    def _block(self, node: SyntaxTreeNode, place: Place) -> Iterator[Claim]:
        if node in self.references.entries:
            for entry in self.references.entries[node]:
                yield from self._whole(entry, "reference")
        elif node.type == "heading":
            yield from self._whole(read_inline(node.children, first_line(node)), "heading")
        elif node.type == "paragraph":
            yield from self._paragraph(read_inline(node.children, first_line(node), quoted=place != "prose"), place)
        elif node.type == "table":
            yield from self._table(node)
        elif node.type == "blockquote":
            pieces = list(self.blocks(node.children, "prose" if _CALLOUT.match(plain_text(node)) else "block quote"))
            yield from _cover(pieces, pieces[-1].cites if pieces else ())
        else:
            yield from self.blocks(node.children, place)

    def _paragraph(self, inline: Inline, place: Place) -> Iterator[Claim]:
        spans = sentence_spans(inline.checkable, longest_quotation=len(inline.text)) or [(0, 0)]
        starts = [-1, *(start for start, _ in spans[1:]), len(inline.text)]
        pieces: list[Claim] = []
        for (start, end), low, high in zip(spans, starts, starts[1:], strict=False):
            marks = inline.marks_in(low, high)
            piece = self._piece(inline, start, end, marks, "reference" if _points(inline, start, end, place) else place)
            if pieces and not piece.is_claim:
                pieces[-1] = replace(pieces[-1], cites=tuple(dict.fromkeys(pieces[-1].cites + piece.cites)))
            pieces.append(piece)
        ending = len(re.split(r"\w", inline.checkable[::-1], maxsplit=1)[0])
        closing = inline.marks_in(len(inline.text) - ending - 1, len(inline.text))
        yield from _captions(inline)
        yield from _cover(pieces, self.references.resolve(mark for mark in closing if mark.kind != "bare"))

    def _table(self, table: SyntaxTreeNode) -> Iterator[Claim]:
        header, *rows = [_row(row, number) for number, row in enumerate(n for n in table.walk() if n.type == "tr")]
        yield from self._whole(header, "table header")
        for row in rows:
            self.last_text = header.text
            yield from _cover(list(self._whole(row, "prose")), self.references.resolve(header.marks))

    def _whole(self, inline: Inline, place: Place) -> Iterator[Claim]:
        yield from _captions(inline)
        has_words = re.search(r"\w", inline.checkable)
        yield self._piece(inline, 0, len(inline.text), inline.marks, place if has_words else "reference")

    def _piece(self, inline: Inline, start: int, end: int, marks: list[Mark], place: Place) -> Claim:
        linked = self.references.resolve(mark for mark in marks if mark.kind != "bare")
        before, self.last_text = self.last_text, inline.text[start:end].strip()
        return Claim(
            text=self.last_text,
            checkable=inline.checkable[start:end].strip(),
            line=inline.line_at(start),
            place=place,
            context=inline.text.strip(),
            before=before,
            cites=self.references.resolve(marks),
            bare=tuple(mark.target for mark in marks if mark.kind == "bare" and mark.target not in linked),
        )


def _points(inline: Inline, start: int, end: int, place: Place) -> bool:
    """Whether a sentence only says where the text before it came from, as "Source: [a link]" or "— Its author" do."""
    text = inline.checkable[start:end]
    if not re.search(r"\w", text) or (place == "block quote" and text.startswith(("—", "–", "--"))):
        return True
    if not _POINTER.fullmatch(unlinked := inline.unlinked(start, end)):
        return False
    return bool(re.search(r"\w", unlinked)) or not text.endswith(tuple(".!?。"))


def _cover(pieces: list[Claim], targets: tuple[str, ...]) -> list[Claim]:
    if not targets:
        return pieces
    return [
        piece if piece.has_citation or piece.covered_by or not piece.is_claim else replace(piece, covered_by=targets)
        for piece in pieces
    ]


def _lead_in(block: list[Claim]) -> tuple[str, ...]:
    return block[-1].cites if block and block[-1].is_claim and block[-1].text.endswith((":", "：")) else ()


def _source_line(block: list[Claim]) -> tuple[str, ...]:
    """The citations of a paragraph that holds nothing else."""
    alone = len(block) == 1 and block[0].place == "reference"
    return block[0].cites if alone and _SOURCE_LINE.match(block[0].text) else ()


def _row(row: SyntaxTreeNode, number: int) -> Inline:
    joined = Inline(first_line(row))
    for column, node in enumerate(row.children):
        cell = read_inline(node.children, joined.line)
        is_numbering = column == 0 and cell.text.strip(".") == str(number)
        separator = " | " if column else ""
        offset = len(joined.text) + len(separator)
        joined.text += separator + cell.text
        joined.checkable += separator + (HIDDEN * len(cell.text) if is_numbering else cell.checkable)
        joined.marks += [mark._replace(position=mark.position + offset) for mark in cell.marks]
        joined.captions += cell.captions
    return joined


def _captions(inline: Inline) -> Iterator[Claim]:
    for text, address, is_image in inline.captions:
        checkable, written_out = text, [found for _, found in find_addresses(text)]
        for found in written_out:
            checkable = checkable.replace(found, HIDDEN * len(found))
        cites = (*written_out, *([] if address.startswith("#") else [address]))
        bare = cites if is_image else tuple(written_out)
        yield Claim(text, checkable, inline.line, "image" if is_image else "caption", cites=cites, bare=bare)
