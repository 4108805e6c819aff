"""Paragraphs, lists, tables and notes as MDX. A kind of node that is not named here is never written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode

from publishing import escaping
from publishing.errors import BadArticle
from publishing.inlines import InlineWriter

_ALIGNMENTS = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}
_LIST_THAT_MAY_FOLLOW_A_LINE = re.compile(r"(?:[-+*]|1[.)]) (?![-+*] |[0-9]+[.)] |>)")
_TASK_BOX = re.compile(r"^\\\[([ xX])\\\] (?=\S)")


@dataclass(frozen=True)
class BlockWriter:
    inlines: InlineWriter

    def write(self, nodes: Sequence[SyntaxTreeNode], *, tight: bool = False) -> str:
        written = ""
        for block in filter(None, map(self._block, nodes)):
            gap = "\n" if tight and _LIST_THAT_MAY_FOLLOW_A_LINE.match(block) else "\n\n"
            written += gap + block if written else block
        return written

    def notes(self) -> str:
        """Not GFM's footnotes: those vanish when unused, and are read as link definitions without remark-gfm."""
        notes = [self._note(label, blocks) for label, blocks in self.inlines.notes.blocks.items()]
        return "\n\n".join(["___", *notes]) if notes else ""

    def _note(self, label: str, blocks: Sequence[SyntaxTreeNode]) -> str:
        gap = " " if blocks and blocks[0].type == "paragraph" and self._line(blocks[0]) else "\n\n"
        return f"{self.inlines.notes.anchor(label)}{gap}{self.write(blocks)}".rstrip("\n")

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "paragraph":
                return _paragraph(self._line(node), loose=node.parent is not None and node.parent.is_root)
            case "heading":
                return heading(int(node.tag[1]), self._line(node))
            case "fence" | "code_block":
                return escaping.code_block(node.content, node.info)
            case "math_block":
                return escaping.code_block(node.content.strip(), "math")
            case "blockquote":
                return _prefixed(self.write(node.children), "> ", "> ")
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                return self._table(node)
            case "hr":
                return "___"
            case "footnote_reference":
                return ""
        raise BadArticle(f"Markdown of the kind {node.type!r} cannot be written as MDX.")

    def _line(self, node: SyntaxTreeNode) -> str:
        return self.inlines.write(node.children[0]).strip(" ")

    def _list(self, node: SyntaxTreeNode) -> str:
        tight = all(block.hidden for item in node.children for block in item.children if block.type == "paragraph")
        return ("\n" if tight else "\n\n").join(self._item(item, tight) for item in node.children)

    def _item(self, item: SyntaxTreeNode, tight: bool) -> str:
        marker = f"{item.info}{item.markup} "
        # A bare marker could be read as a rule, or as the underline of a heading.
        content = _TASK_BOX.sub(r"[\1] ", self.write(item.children, tight=tight)) or "&#32;"
        return _prefixed(content, marker, " " * len(marker))

    def _table(self, node: SyntaxTreeNode) -> str:
        cells = replace(self, inlines=replace(self.inlines, in_cell=True))
        rows = [row.children for section in node.children for row in section.children]
        lines = [[cells._line(cell) for cell in row] for row in rows]
        lines.insert(1, [_ALIGNMENTS.get(str(cell.attrs.get("style")), "---") for cell in rows[0]])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def heading(level: int, line: str) -> str:
    return "#" * level + " " + re.sub("#$", r"\\#", line) if line else ""


def _paragraph(line: str, *, loose: bool) -> str:
    # MDX gives no paragraph to a line of tags alone, so it would run into the next such line.
    only_tags = line.startswith("<") and line.endswith(">")
    return f"<p>{line}</p>" if only_tags and loose else escaping.line_start(line)


def _prefixed(block: str, first: str, rest: str) -> str:
    lines = block.split("\n")
    prefixes = [first, *[rest] * (len(lines) - 1)]
    return "\n".join(prefix + line if line else prefix.rstrip() for prefix, line in zip(prefixes, lines, strict=True))
