"""The rules by which an article's Markdown differs from CommonMark."""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_CITATION = re.compile(r"\[ ?S[0-9]+(?:\s*[,;，；、]\s*S[0-9]+)* ?\]")
_LINE_BREAK = re.compile(r"<br\s*/?>\n?", re.IGNORECASE)
_WORD_FOR_AN_ADDRESS = re.compile(r"\[[^\]]+\]:\s*[^\s/:#<.]+\.*(?:\s|$)")


def article_rules(parser: MarkdownIt) -> None:
    parser.inline.ruler.push("citation", _citation)  # Last, so that whatever can be a link is one.
    parser.inline.ruler.push("line_break", _line_break)
    parser.inline.ruler.before("autolink", "comment", _inline_comment)
    parser.block.ruler.before("table", "comment", _block_comment)
    parser.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.at("reference", _link_definition)


def _citation(state: StateInline, silent: bool) -> bool:
    # A silent call looks for the end of a link's label, and would take a match for a link within the link.
    match = None if silent else _CITATION.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    adjoins = not state.pending and state.tokens and state.tokens[-1].type == "citation"
    token = state.tokens[-1] if adjoins else state.push("citation", "", 0)
    token.content += match[0]
    token.meta["ids"] = list(dict.fromkeys([*token.meta.get("ids", ()), *re.findall(r"S[0-9]+", match[0])]))
    state.pos = match.end()
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    match = _LINE_BREAK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = match.end()
    return True


def _inline_comment(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("<!--", state.pos):
        return False
    end = state.src.find("-->", state.pos + 2, state.posMax)
    if end >= 0:
        state.pos = end + 3
    return end >= 0


def _block_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A comment on lines of its own, which may span paragraphs."""
    if state.is_code_block(start) or not getLine(state, start).startswith("<!--"):
        return False
    for line in range(start, end):
        if not state.isEmpty(line) and state.sCount[line] < state.blkIndent:
            break
        _, closed, after = getLine(state, line).partition("-->")
        if closed and after.strip():
            break
        if closed:
            state.line = line + 1
            return True
    return False


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[Update]: cancelled.` is prose. CommonMark would take it for a link's definition and hide it."""
    return not _WORD_FOR_AN_ADDRESS.match(getLine(state, start)) and rules_block.reference(state, start, end, silent)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A GFM table, except that a row with too many cells keeps its words."""
    first = len(state.tokens)
    if not rules_block.table(state, start, end, silent):
        return False
    rows: dict[int, list[Token]] = {}
    for token in state.tokens[first:]:
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(token)
    for line, cells in rows.items():
        for cell, text in zip(cells, _cells(getLine(state, line), len(cells)), strict=False):
            cell.content = text.strip()
    return True


def _cells(row: str, width: int) -> list[str]:
    cells = escapedSplit(row.strip(" \t"))
    cells = cells[not cells[0] : len(cells) - (not cells[-1])]
    while len(cells) > width:
        # The stray pipe is most likely inside a code span. Failing that, the last cell takes the surplus.
        at = next((at for at, cell in enumerate(cells[: width - 1]) if cell.count("`") % 2), width - 1)
        cells[at : at + 2] = [f"{cells[at]}|{cells[at + 1]}"]
    return cells
