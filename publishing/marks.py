"""The numbers of an article's sources and the marks of its notes."""

from collections.abc import Mapping
from string import ascii_lowercase

from markdown_it.tree import SyntaxTreeNode

from publishing import escaping
from publishing.article import Reference
from publishing.errors import BadArticle


class Citations:
    """Numbers sources in the order in which they are first asked for."""

    def __init__(self, references: Mapping[str, Reference]) -> None:
        self.references = references
        self.numbers: dict[str, int] = {}

    def number(self, source: str) -> int:
        return self.numbers.setdefault(source, len(self.numbers) + 1)

    def mark(self, citation: SyntaxTreeNode, *, linked: bool) -> str:
        if not self.references:
            return escaping.text(citation.content)
        return "".join(self._mark(source, linked) for source in citation.meta["ids"])

    def reference_list(self) -> str:
        return "\n".join(f"{number}. {_entry(self.references[source])}" for source, number in self.numbers.items())

    def _mark(self, source: str, linked: bool) -> str:
        if source not in self.references:
            raise BadArticle(f"The article cites [{source}], which is not among its sources. Correct or remove it.")
        label = rf"\[{self.number(source)}\]"
        return _link(label, self.references[source].url) if linked else label


class Notes:
    """Footnotes in order of first use, then the unused ones. They are lettered where numbers stand for sources."""

    def __init__(self, tree: SyntaxTreeNode, *, lettered: bool) -> None:
        nodes = list(tree.walk())
        used = [node.meta["label"] for node in nodes if node.type == "footnote_ref"]
        self.blocks: dict[str, list[SyntaxTreeNode]] = {label: [] for label in used}
        for node in nodes:
            if node.type == "footnote_reference":
                self.blocks.setdefault(node.meta["label"], []).extend(node.children)
        self.marks = {label: _letters(at) if lettered else str(at + 1) for at, label in enumerate(self.blocks)}

    def mark(self, label: str, *, linked: bool) -> str:
        mark = self.marks[label]
        return f"<sup>[{mark}](#note-{mark})</sup>" if linked else f"<sup>{mark}</sup>"

    def anchor(self, label: str) -> str:
        mark = self.marks[label]
        return f'<sup id="note-{mark}">{mark}</sup>'


def _entry(reference: Reference) -> str:
    title = escaping.text(reference.title).strip() or escaping.text(reference.url).strip()
    details = [escaping.text(detail).strip() for detail in (reference.publisher, reference.published)]
    return escaping.line_start(", ".join(filter(None, [_link(title, reference.url), *details])))


def _link(label: str, url: str) -> str:
    target = escaping.destination(url)
    return f"[{label}]({target})" if target else label


def _letters(position: int) -> str:
    lap, letter = divmod(position, len(ascii_lowercase))
    return (_letters(lap - 1) if lap else "") + ascii_lowercase[letter]
