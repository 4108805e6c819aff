"""The inside of a paragraph, heading or table cell, as HTML. Every string that comes in is escaped."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.utils.html import escape, format_html
from markdown_it.tree import SyntaxTreeNode

from publishing.errors import BadArticle
from publishing.escaping import safe_url
from publishing.inlines import spelt_out
from publishing.markdown import plain_text
from publishing.marks import Citations, Notes

# Given a citation, one of its sources and that source's number: HTML to stand for the plain link, or "".
Annotator = Callable[[SyntaxTreeNode, str, int], str]

_TAGS = {"em": "em", "strong": "strong", "s": "del"}


@dataclass(frozen=True)
class InlineHtml:
    citations: Citations
    notes: Notes
    remote_images: bool = False
    annotate: Annotator | None = None
    in_link: bool = False

    def write(self, parent: SyntaxTreeNode) -> str:
        pieces = ["", *map(self._piece, parent.children), ""]
        for at, node in enumerate(parent.children, 1):
            if node.type == "citation" and self.citations.references:
                pieces[at - 1 : at + 2] = _unbroken(*pieces[at - 1 : at + 2])
        return "".join(pieces)

    def _piece(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text":
                return escape(node.content)
            case "softbreak":
                return " "
            case "hardbreak":
                return "<br>"
            case "em" | "strong" | "s":
                return f"<{_TAGS[node.type]}>{self.write(node)}</{_TAGS[node.type]}>"
            case "code_inline":
                return format_html("<code>{}</code>", node.content)
            case "math_inline" | "math_inline_double":
                return format_html('<code class="math">{}</code>', node.content)
            case "link":
                return self._link(node)
            case "image":
                return self._image(node)
            case "citation":
                return self._citation(node)
            case "footnote_ref":
                mark = self.notes.marks[node.meta["label"]]
                return f'<sup class="note-mark">{self._linked(mark, f"#note-{mark}")}</sup>'
        raise BadArticle(f"Markdown of the kind {node.type!r} cannot be shown.")

    def _link(self, node: SyntaxTreeNode) -> str:
        url = str(node.attrs["href"])
        label = replace(self, in_link=True).write(node)
        if not safe_url(url):
            return label + escape(spelt_out(url, node))
        return self._linked(label, url, str(node.attrs.get("title", "")))

    def _image(self, node: SyntaxTreeNode) -> str:
        url = str(node.attrs["src"])
        description = "".join(map(self._described, node.walk(include_self=False)))
        if not safe_url(url):
            return escape(description + spelt_out(url, node))
        if self.remote_images:
            return format_html('<img src="{}" alt="{}" loading="lazy">', safe_url(url), description)
        label = escape(f"Image: {description}" if description else "Image")
        return f'<span class="unloaded-image">{self._linked(label, url, url)}</span>'

    def _described(self, node: SyntaxTreeNode) -> str:
        if node.type == "citation" and set(node.meta["ids"]) <= set(self.citations.references):
            return "".join(f"[{self.citations.number(source)}]" for source in node.meta["ids"])
        return "" if node.children else " " if node.type.endswith("break") else node.content

    def _citation(self, node: SyntaxTreeNode) -> str:
        if not self.citations.references:
            return escape(plain_text(node, citations=True))
        return f'<span class="citations">{"".join(self._cited(node, source) for source in node.meta["ids"])}</span>'

    def _cited(self, node: SyntaxTreeNode, source: str) -> str:
        if not (reference := self.citations.references.get(source)):
            return format_html('<mark title="There is no such source">[{}]</mark>', source)
        number = self.citations.number(source)
        annotated = self.annotate(node, source, number) if self.annotate and not self.in_link else ""
        return annotated or self._linked(f"[{number}]", safe_url(reference.url) or f"#source-{number}", reference.title)

    def _linked(self, label: str, url: str, title: str = "") -> str:
        return label if self.in_link else link(label, url, title)


def _unbroken(before: str, citation: str, after: str) -> list[str]:
    """Or a line could begin with the citation, or with the full stop after it."""
    words, rest = before.rstrip(" "), after.lstrip(".,;:!?)。，、")
    return [words, f'<span class="unbroken">{before[len(words) :]}{citation}{after.removesuffix(rest)}</span>', rest]


def link(label: str, url: str, title: str = "") -> str:
    """The label is HTML already."""
    if not safe_url(url):
        return label
    titled = format_html(' title="{}"', title) if title else ""
    return f'<a href="{escape(safe_url(url))}"{titled} rel="noreferrer">{label}</a>'
