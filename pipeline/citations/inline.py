"""A run of inline Markdown as plain text, with its citations lifted out and their positions kept."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from markdown_it.tree import SyntaxTreeNode

from pipeline.citations.addresses import find_addresses

HIDDEN = "\ufffc"

_MOST_IN_A_MARKER = 50
_NUMBERS = r"[1-9]\d{0,2}(?: ?[,–-] ?[1-9]\d{0,2})*"
_MARKER = re.compile(rf"(\[(?:{_NUMBERS}|\^[^\]\s]{{1,40}}|[Ss]\d+[^\]\[]{{0,40}})\])")
_MARK_AS_LINK_TEXT = re.compile(r"\[\^?\d{1,3}\]|\^\d{1,3}|S\d+")
_SHORT_NAME = re.compile(r"[^\d\s“\"]+(?: [^\d\s“\"]+){0,4}(?:(?<! in)(?<!since) (?:19|20)\d\d[a-z]?)?")
_SAYS_SOURCE = re.compile(r"\(?(?:source|link|ref(?:erence)?|citation)\.?(?: \d{1,3})?\)?", re.IGNORECASE)
_NEEDS_A_NOUN = re.compile(r"\b(?:an?|the|this|that|its|their|our|my|one|open|closed)[ -]$", re.IGNORECASE)
_FIGURE_AS_CODE = re.compile(r"[$€£][\d.,]+ ?\w*|[\d.,]+ ?(?:\\?%|percent|[mb]illion)|\d{1,3}(?:,\d{3})+")


class Mark(NamedTuple):
    position: int
    kind: Literal["id", "link", "bare", "marker"]
    target: str


class Caption(NamedTuple):
    """An image's alternative text or a link's title: published, but outside the sentence."""

    text: str
    address: str
    is_image: bool


@dataclass
class Inline:
    """`checkable` is `text` with code, math and addresses blanked out, so positions hold for both."""

    line: int
    text: str = ""
    checkable: str = ""
    marks: list[Mark] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    links: list[tuple[int, int]] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)

    def line_at(self, position: int) -> int:
        return self.line + bisect_right(self.breaks, position)

    def unlinked(self, start: int = 0, end: int | None = None) -> str:
        """The checkable text of a span, without the words of its links."""
        if not self.links:
            return self.checkable[start:end].replace(HIDDEN, "")
        letters = list(self.checkable[start:end])
        for link_start, link_end in self.links:
            for position in range(max(link_start, start), min(link_end, start + len(letters))):
                letters[position - start] = HIDDEN
        return "".join(letters).replace(HIDDEN, "")

    def marks_in(self, after: int, upto: int) -> list[Mark]:
        low, high = (bisect_right(self.marks, each, key=lambda mark: mark.position) for each in (after, upto))
        return self.marks[low:high]


def read_inline(nodes: Iterable[SyntaxTreeNode], line: int, *, quoted: bool = False) -> Inline:
    reader = _Reader(Inline(line), quoted)
    reader.read(nodes)
    return reader.inline


@dataclass
class _Reader:
    inline: Inline
    quoted: bool
    after_mark: bool = False

    def read(self, nodes: Iterable[SyntaxTreeNode]) -> None:
        for node in nodes:
            match node.type:
                case "text":
                    self._text(node.content)
                case "softbreak" | "hardbreak":
                    self._write(" ")
                    self.inline.breaks.append(len(self.inline.text.rstrip()))
                case "citation":
                    self._lift("id", node.meta["ids"])
                case "footnote_ref":
                    self._lift("marker", [f"[^{node.meta['label']}]"])
                case "link":
                    self._link(node)
                case "image":
                    self._image(node)
                case "code_inline" | "math_inline" | "math_inline_double":
                    self._code(node.content)
                case _:
                    self.read(node.children)

    def _text(self, text: str) -> None:
        for index, part in enumerate(_MARKER.split(text)):
            # Within a quotation, "[12]" is the source's own footnote.
            if index % 2 and not (part[1].isdigit() and self._in_quotation()):
                self._lift("marker", _each_marker(part))
            else:
                self._words(part)

    def _words(self, text: str) -> None:
        done = 0
        for start, address in find_addresses(text):
            self._write(text[done:start])
            self._bare(address, address)
            done = start + len(address)
        self._write(text[done:])

    def _link(self, node: SyntaxTreeNode) -> None:
        address, words = str(node.attrs["href"]), "".join(part.content for part in node.walk() if part.type == "text")
        if title := node.attrs.get("title"):
            self.inline.captions.append(Caption(str(title), address, is_image=False))
        if node.markup == "autolink":
            self._bare(words, address)
        elif address.startswith("#"):
            self.read(node.children)
        elif _MARK_AS_LINK_TEXT.fullmatch(words) or self._is_note_number(words) or self._is_label(node, words):
            self._lift("link", [address])
        else:
            start = len(self.inline.text)
            self.read(node.children)
            self.inline.links.append((min(start, len(self.inline.text)), len(self.inline.text)))
            self.inline.marks.append(Mark(len(self.inline.text), "link", address))

    def _is_note_number(self, words: str) -> bool:
        """In "rose sharply [2](…)" the number is a mark; in "rose by [2](…)" it is the figure."""
        awaits_figure = r"(?:^|[$€£]|\b(?:by|to|of|at|in|is|are|was|were|than|about|only|some|over|had|has|have))\s*$"
        return bool(re.fullmatch(r"[1-9]\d?", words)) and not re.search(awaits_figure, self.inline.text[-20:], re.I)

    def _is_label(self, link: SyntaxTreeNode, words: str) -> bool:
        """In "it fell ([Reuters, 2024](…))" and "it fell [source](…)", the link's words are no part of the claim."""
        before = self.inline.text[-20:]
        after = link.next_sibling.content if link.next_sibling else ""
        if before.endswith(("(", "（")) and after.startswith((")", "）")):
            return bool(_SHORT_NAME.fullmatch(words) or _SAYS_SOURCE.fullmatch(words))
        return (
            bool(_SAYS_SOURCE.fullmatch(words)) and not _NEEDS_A_NOUN.search(before) and not re.match(r":| \w", after)
        )

    def _image(self, node: SyntaxTreeNode) -> None:
        described = read_inline(node.children, self.inline.line)
        text = f"{described.text} {node.attrs.get('title', '')}".strip()
        self.inline.captions.append(Caption(text, str(node.attrs["src"]), is_image=True))
        self.inline.marks += [mark._replace(position=len(self.inline.text)) for mark in described.marks]

    def _code(self, code: str) -> None:
        if _FIGURE_AS_CODE.fullmatch(code):
            self._write(code.replace("\\", ""))
        else:
            self._write(code, hidden=True)

    def _bare(self, text: str, address: str) -> None:
        self._write(text, hidden=True)
        self.inline.marks.append(Mark(len(self.inline.text), "bare", address))

    def _lift(self, kind: Literal["id", "link", "marker"], targets: Iterable[str]) -> None:
        last = self.inline.marks[-1].position if self.inline.marks else None
        only_a_separator = last is not None and not self.inline.text[last:].strip(" ,;")
        self._cut_at(last if last is not None and only_a_separator else len(self.inline.text.rstrip()))
        self.inline.marks += [Mark(len(self.inline.text), kind, target) for target in targets]
        self.after_mark = True

    def _write(self, text: str, *, hidden: bool = False) -> None:
        if not text:
            return
        if self.after_mark and not hidden and self.inline.text[-1:] + text[0] in ("()", "[]", "（）"):
            self._cut_at(len(self.inline.text[:-1].rstrip()))
            text = text[1:]
        elif self.after_mark and text[0].isascii() and text[0].isalnum():
            text = f" {text}"
        self.inline.text += text
        self.inline.checkable += HIDDEN * len(text) if hidden else text
        self.after_mark = False

    def _cut_at(self, end: int) -> None:
        inline = self.inline
        inline.text, inline.checkable = inline.text[:end], inline.checkable[:end]
        kept = bisect_right(inline.marks, end, key=lambda mark: mark.position)
        inline.marks[kept:] = [mark._replace(position=end) for mark in inline.marks[kept:]]

    def _in_quotation(self) -> bool:
        text = self.inline.checkable
        return self.quoted or text.count("“") > text.count("”") or text.count('"') % 2 == 1


def _each_marker(marker: str) -> list[str]:
    """`[1, 3-5]` is four markers."""
    if not marker[1].isdigit():
        return [marker]
    ranges = [[int(number) for number in re.findall(r"\d+", part)] for part in marker.split(",")]
    if sum(max(ends) - min(ends) + 1 for ends in ranges) > _MOST_IN_A_MARKER:
        return [marker]  # Which leads nowhere, and is reported.
    return [f"[{number}]" for ends in ranges for number in range(min(ends), max(ends) + 1)]
