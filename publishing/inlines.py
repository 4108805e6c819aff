"""The inside of a paragraph, heading or table cell, as one line of MDX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode

from publishing import escaping
from publishing.errors import BadArticle
from publishing.markdown import plain_text
from publishing.marks import Citations, Notes

_STARS = {"em": "*", "strong": "**"}


@dataclass(frozen=True)
class InlineWriter:
    citations: Citations
    notes: Notes
    in_link: bool = False
    in_cell: bool = False

    def write(self, parent: SyntaxTreeNode) -> str:
        nodes = [node for node in parent.children if node.type != "text" or node.content]
        pieces = [self._piece(node) for node in nodes]
        for at, node in enumerate(nodes):
            before, after = "".join(pieces[at - 1 : at])[-1:], "".join(pieces[at + 1 : at + 2])[:1]
            if node.type in _STARS:
                pieces[at] = _with_stars_if_safe(node, pieces[at], before, after)
            elif before and before in "`$" and pieces[at].startswith(before):
                pieces[at] = f" {pieces[at]}"  # Two delimiters that touch would be read as one.
        return "".join(pieces)

    def _piece(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text":
                return escaping.text(node.content)
            case "softbreak":
                return " "
            case "hardbreak":
                return "<br />"
            case "em" | "strong":
                return f"<{node.type}>{self.write(node)}</{node.type}>"
            case "s":
                return f"<del>{self.write(node)}</del>"
            case "code_inline":
                return self._code(node.content)
            case "math_inline" | "math_inline_double":
                return self._math(node.content)
            case "link":
                return self._link(node)
            case "image":
                return _linked("!", self._description(node), str(node.attrs["src"]), node)
            case "citation":
                return self.citations.mark(node, linked=not self.in_link)
            case "footnote_ref":
                return self.notes.mark(node.meta["label"], linked=not self.in_link)
        raise BadArticle(f"Markdown of the kind {node.type!r} cannot be written as MDX.")

    def _code(self, code: str) -> str:
        return f"<code>{escaping.text(code)}</code>" if self._ends_its_container(code) else escaping.code_span(code)

    def _math(self, tex: str) -> str:
        tex = tex.replace("\n", " ").replace(r"\$", r"\text{\textdollar}")
        if self.in_cell:
            tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
        return escaping.text(f"${tex}$") if "$" in tex or self._ends_its_container(tex) else f"${tex}$"

    def _ends_its_container(self, verbatim: str) -> bool:
        """Cells and link definitions are found before code and math are."""
        return (self.in_cell and "|" in verbatim) or (self.in_link and "]:" in verbatim)

    def _link(self, node: SyntaxTreeNode) -> str:
        label = replace(self, in_link=True).write(node)
        return label if self.in_link else _linked("", label, str(node.attrs["href"]), node)

    def _description(self, image: SyntaxTreeNode) -> str:
        return "".join(
            self.citations.mark(leaf, linked=False) if leaf.type == "citation" else escaping.text(_leaf_text(leaf))
            for leaf in image.walk(include_self=False)
            if not leaf.children
        )


def _leaf_text(leaf: SyntaxTreeNode) -> str:
    return " " if leaf.type.endswith("break") else leaf.content


def _linked(prefix: str, label: str, url: str, node: SyntaxTreeNode) -> str:
    if target := escaping.destination(url):
        title = escaping.text(str(node.attrs.get("title", ""))).replace('"', r"\"")
        return f'{prefix}[{label}]({target} "{title}")' if title else f"{prefix}[{label}]({target})"
    return label + escaping.text(spelt_out(url, node))


def spelt_out(url: str, node: SyntaxTreeNode) -> str:
    """What follows the words of a link that may not be one."""
    worth_showing = url and url != plain_text(node) and not url.lower().startswith("data:")
    return f" ({url})" if worth_showing else ""


def _with_stars_if_safe(node: SyntaxTreeNode, tagged: str, before: str, after: str) -> str:
    """Stars are easier to read than tags, but only in these places do they always pair up as meant."""
    inner = tagged.removeprefix(f"<{node.type}>").removesuffix(f"</{node.type}>")
    if not inner or inner != inner.strip().strip("\ufeff") or _holds_emphasis(node.children):
        return tagged
    opens = before in ("", " ") or (before in '("' and inner[0].isalnum())
    closes = re.fullmatch(r"[ .,;:?)\"']?", after)
    return f"{_STARS[node.type]}{inner}{_STARS[node.type]}" if opens and closes else tagged


def _holds_emphasis(nodes: Sequence[SyntaxTreeNode]) -> bool:
    return any(node.type in _STARS or _holds_emphasis(node.children) for node in nodes)
