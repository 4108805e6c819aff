"""An article's reference list and footnotes, and what each of their markers stands for."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode

from memory.words import STOP_WORDS, count_words
from pipeline.citations.inline import Inline, Mark, read_inline
from publishing.markdown import plain_text

_LIST_HEADING = re.compile(
    r"(?:references?|sources?|citations|bibliography|works cited|(?:notes|sources) and (?:references|sources|notes)"
    r"|(?:sources and )?further reading|quellen|références|referencias|fuentes|参考文献|参考資料|参考资料|出典)[:：]?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"\[\d{1,3}\]")
_STARTS_AN_ENTRY = re.compile(r"\[S?\d{1,3}\]|\[[^\]]+\]\(|<?https?://")
_AUTHOR_AND_YEAR = re.compile(r"\((?:1[5-9]|20)\d\d[a-z]?\)[.,:]|^(?:See|Source|Ibid)\b")


class References:
    def __init__(self, tree: SyntaxTreeNode) -> None:
        self.entries: dict[SyntaxTreeNode, list[Inline]] = {}
        self.unlinked: dict[str, str] = {}  # The words of each reference that has no link, by its marker.
        self._targets: dict[str, list[str]] = {}
        self._read_lists(tree.children)
        for node in tree.walk():
            if node.type == "footnote_reference":
                self._read_footnote(node)

    def resolve(self, marks: Iterable[Mark]) -> tuple[str, ...]:
        """The ids and addresses cited. A marker that leads to neither stands for itself."""
        targets = []
        for mark in marks:
            targets += self._targets.get(mark.target, [mark.target]) if mark.kind == "marker" else [mark.target]
        return tuple(dict.fromkeys(targets))

    def _read_lists(self, blocks: Iterable[SyntaxTreeNode]) -> None:
        in_list = False
        for block in blocks:
            if _heads_a_list(block):
                in_list, self.entries[block] = True, _inlines(block)
            elif block.type == "heading":
                in_list = False
            elif block.type == "paragraph":
                self._read_lines(block, in_list)
            elif in_list and block.type in ("bullet_list", "ordered_list"):
                self._read_items(block)

    def _read_lines(self, paragraph: SyntaxTreeNode, in_list: bool) -> None:
        written = paragraph.children[0].content
        if not (_STARTS_AN_ENTRY if in_list else _NUMBERED).match(written):
            return
        entries = list(_lines(paragraph.children[0]))
        if in_list or any(mark.kind != "marker" for mark in entries[0].marks):
            self.entries[paragraph] = entries
            for entry in entries:
                self._number(entry, "")

    def _read_items(self, items: SyntaxTreeNode) -> None:
        self.entries[items] = []
        for number, item in enumerate(items.children, int(items.attrs.get("start", 1))):
            inlines = _inlines(item)
            self.entries[items] += inlines
            for entry in inlines:
                self._number(entry, f"[{number}]" if items.type == "ordered_list" else "")

    def _number(self, entry: Inline, marker: str) -> None:
        if entry.marks and entry.marks[0].position == 0 and _NUMBERED.fullmatch(entry.marks[0].target):
            marker = entry.marks.pop(0).target
        if marker and (targets := _cited([entry])):
            self._targets.setdefault(marker, []).extend(targets)
        elif marker:
            self.unlinked[marker] = entry.text

    def _read_footnote(self, note: SyntaxTreeNode) -> None:
        marker, inlines = f"[^{note.meta['label']}]", _inlines(note)
        targets = _cited(inlines)
        is_reference = len(inlines) == 1 and _names_a_work(inlines[0], linked=bool(targets))
        if is_reference:
            self.entries[note] = inlines
            self.unlinked |= {} if targets else {marker: inlines[0].text}
        # A note that only remarks cites nothing, but a work without a link is a source that was never retrieved.
        self._targets.setdefault(marker, []).extend(targets or [marker] * is_reference)


def first_line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1


def _heads_a_list(block: SyntaxTreeNode) -> bool:
    if block.type not in ("heading", "paragraph") or not _LIST_HEADING.fullmatch(plain_text(block)):
        return False
    return not _inlines(block)[0].marks


def _inlines(block: SyntaxTreeNode) -> list[Inline]:
    return [read_inline(node.children, first_line(node)) for node in block.walk() if node.type == "inline"]


def _lines(inline: SyntaxTreeNode) -> Iterator[Inline]:
    runs = groupby(inline.children, lambda node: node.type in ("softbreak", "hardbreak"))
    for offset, nodes in enumerate(list(nodes) for is_break, nodes in runs if not is_break):
        yield read_inline(nodes, first_line(inline) + offset)


def _cited(inlines: Iterable[Inline]) -> list[str]:
    marks = [mark for inline in inlines for mark in inline.marks if mark.kind != "marker"]
    return [mark.target for mark in [mark for mark in marks if mark.kind != "bare"] or marks]


def _names_a_work(note: Inline, *, linked: bool) -> bool:
    """Whether a footnote is a reference rather than a remark, which would have to be judged."""
    text = re.sub(r'“[^”]*”|"[^"]*"', "", note.unlinked())
    words = [word for word in re.findall(r"[^\W\d_]{2,}", text) if word.lower() not in STOP_WORDS]
    mostly_names = len(words) >= 3 and sum(word[0].isupper() for word in words) > 0.7 * len(words)
    return mostly_names or bool(_AUTHOR_AND_YEAR.search(text)) or (linked and count_words(text) < 4)
