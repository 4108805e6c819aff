"""An article as HTML, from the same tree as its MDX. Put it in an element of the class `article` (article.css).

It is safe by construction: the parser yields no raw HTML, and only the tags named here are ever written.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from markdown_it.tree import SyntaxTreeNode

from publishing.article import Reference
from publishing.errors import BadArticle
from publishing.html_inlines import Annotator, InlineHtml, link
from publishing.markdown import parse, plain_text
from publishing.marks import Citations, Notes
from publishing.slugs import anchor

_ALIGNMENTS = {"text-align:center": ' class="center"', "text-align:right": ' class="right"'}
_TASK_BOX = re.compile(r"^(<p>)?\[([ xX])\] (?=\S)")


def render(
    markdown: str,
    references: Mapping[str, Reference] = {},
    *,
    math: bool = False,
    remote_images: bool = False,
    references_heading: str = "References",
    anchors: bool = False,
    annotate: Annotator | None = None,
) -> SafeString:
    """The text as it will be published. Each top-level block has its number in `data-paragraph`."""
    try:
        page = _Page.of(markdown, references, math, remote_images, annotate, anchors)
    except BadArticle as error:
        return _as_written(markdown, error)
    return SafeString("\n".join(filter(None, [*page.blocks, *page.ending(references_heading)])))


def render_blocks(
    markdown: str, references: Mapping[str, Reference] = {}, *, math: bool = False, remote_images: bool = False
) -> list[SafeString]:
    """Paragraph N at index N - 1, so a footnote stays where it was written. The references follow, if there are any."""
    try:
        page = _Page.of(markdown, references, math, remote_images)
    except BadArticle as error:
        return [_as_written(markdown, error)]
    blocks = [
        page.notes.pop(node.meta["label"], "") if node.type == "footnote_reference" else block
        for node, block in zip(page.nodes, page.blocks, strict=True)
    ]
    return [SafeString(block) for block in [*blocks, *page.ending("References")]]


def _as_written(markdown: str, error: BadArticle) -> SafeString:
    return format_html('<p class="notice">{}</p><pre data-paragraph="1">{}</pre>', error, markdown)


@dataclass(frozen=True)
class _Page:
    nodes: Sequence[SyntaxTreeNode]
    blocks: list[str]
    notes: dict[str, str]
    citations: Citations

    @staticmethod
    def of(
        markdown: str,
        references: Mapping[str, Reference],
        math: bool,
        remote_images: bool,
        annotate: Annotator | None = None,
        anchors: bool = False,
    ) -> _Page:
        tree = parse(markdown, math=math)
        citations, notes = Citations(references), Notes(tree, lettered=bool(references))
        writer = _BlockHtml(InlineHtml(citations, notes, remote_images, annotate), set() if anchors else None)
        numbered = [(node, f' data-paragraph="{number}"') for number, node in enumerate(tree.children, 1)]
        blocks = [writer.block(node, number) for node, number in numbered]
        numbers = {node.meta["label"]: number for node, number in numbered if node.type == "footnote_reference"}
        written = {label: writer.note(label, numbers.get(label, "")) for label in notes.blocks}
        return _Page(tree.children, blocks, written, citations)

    def ending(self, heading: str) -> list[str]:
        notes = "".join(self.notes.values())
        cited = self.citations.numbers.items()
        entries = "".join(_entry(self.citations.references[source], number) for source, number in cited)
        return [
            *([f'<section class="notes" aria-label="Notes">{notes}</section>'] if notes else []),
            *([f'<section class="references"><h2>{escape(heading)}</h2><ol>{entries}</ol></section>'] if cited else []),
        ]


def _entry(reference: Reference, number: int) -> str:
    title = link(escape(reference.title.strip() or reference.url), reference.url)
    details = [escape(detail) for detail in (reference.publisher, reference.published) if detail.strip()]
    return f'<li id="source-{number}">{", ".join([title, *details])}</li>'


@dataclass(frozen=True)
class _BlockHtml:
    inlines: InlineHtml
    anchors: set[str] | None  # Those given out so far. None within a page that has ids of its own.

    def block(self, node: SyntaxTreeNode, attributes: str = "") -> str:
        match node.type:
            case "paragraph":
                return self._line(node) if node.hidden else f"<p{attributes}>{self._line(node)}</p>"
            case "heading":
                return f"<{node.tag}{attributes}{self._anchor(node)}>{self._line(node)}</{node.tag}>"
            case "fence" | "code_block" | "math_block":
                return f'<pre{attributes} tabindex="0"><code>{escape(node.content.strip(chr(10)))}</code></pre>'
            case "blockquote" | "bullet_list":
                return f"<{node.tag}{attributes}>{self._all(node.children)}</{node.tag}>"
            case "ordered_list":
                return f'<ol{attributes} start="{int(node.attrs.get("start", 1))}">{self._all(node.children)}</ol>'
            case "list_item":
                return f"<li>{_TASK_BOX.sub(_task_box, self._all(node.children))}</li>"
            case "table":
                return f'<div{attributes} class="table" tabindex="0"><table>{self._all(node.children)}</table></div>'
            case "thead" | "tbody" | "tr":
                return f"<{node.type}>{self._all(node.children)}</{node.type}>"
            case "th" | "td":
                alignment = _ALIGNMENTS.get(str(node.attrs.get("style")), "")
                return f"<{node.type}{alignment}>{self._line(node)}</{node.type}>"
            case "hr":
                return f"<hr{attributes}>"
            case "footnote_reference":
                return ""
        raise BadArticle(f"Markdown of the kind {node.type!r} cannot be shown.")

    def note(self, label: str, attributes: str) -> str:
        mark, words = self.inlines.notes.marks[label], self._all(self.inlines.notes.blocks[label])
        return f'<div{attributes} class="note" id="note-{mark}"><sup>{mark}</sup><div>{words}</div></div>'

    def _all(self, nodes: Sequence[SyntaxTreeNode]) -> str:
        return "\n".join(map(self.block, nodes))

    def _line(self, node: SyntaxTreeNode) -> str:
        return self.inlines.write(node.children[0])

    def _anchor(self, heading: SyntaxTreeNode) -> str:
        name = anchor(plain_text(heading))
        if self.anchors is None or not name or name in self.anchors:
            return ""
        self.anchors.add(name)
        return f' id="{name}"'


def _task_box(match: re.Match[str]) -> str:
    return f'{match[1] or ""}<input type="checkbox" aria-label="Done" disabled{"" if match[2] == " " else " checked"}> '
