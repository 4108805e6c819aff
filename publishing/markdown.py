"""The one parser behind the citation audit, the preview and the MDX.

Beyond markdown-it's own nodes, a tree holds:

- `citation`, with `meta["ids"]` and the text as written in `content`;
- `footnote_ref`, and `footnote_reference` for a note, which stays where it was written; both have `meta["label"]`;
- `math_inline`, `math_inline_double` and `math_block`, when math is asked for.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from publishing.errors import BadArticle
from publishing.syntax import article_rules

MAX_DEPTH = 50
MAX_LINES = 50_000
# In one paragraph, heading or cell. Reading one takes time that grows faster than its length.
MAX_CHARACTERS = 100_000
MAX_BRACKETS = 2000
MAX_BRACKETS_IN_ALL = 20_000

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def parse(text: str, *, math: bool = False) -> SyntaxTreeNode:
    """A step reads one text several times over, so the tree is shared, and must not be changed."""
    return _tree(text, math)  # A cache here would take `math=False` and its omission for different calls.


def plain_text(node: SyntaxTreeNode, *, citations: bool = False) -> str:
    """The words that a reader sees, with a line for each block. Citations and footnote marks are left out."""
    return _words(node, citations).strip()


def split_title(text: str) -> tuple[str, str]:
    """The leading first-level heading as plain text, or "" if there is none, and the rest exactly as written."""
    blocks = parse(text).children
    if not blocks or blocks[0].tag != "h1":
        return "", text
    return plain_text(blocks[0]), without_block(text, blocks[0])


def lines_of(text: str) -> list[str]:
    """With their ends, as the parser counts them. `splitlines` also breaks at form feeds and the like."""
    return _LINE.findall(text)


def without_block(text: str, block: SyntaxTreeNode) -> str:
    start, end = block.map or (0, 0)
    lines = lines_of(text)
    before, after = "".join(lines[:start]), "".join(lines[end:])
    return (before if before.strip("\ufeff \t\r\n") else "") + after


@lru_cache(maxsize=8)
def _tree(text: str, math: bool) -> SyntaxTreeNode:
    if text.count("\n") > MAX_LINES:
        raise BadArticle(f"The text has over {MAX_LINES:,} lines. Divide it.")
    tokens = _parser(math).parse(text.removeprefix("\ufeff"))
    _refuse_deep_nesting(tokens)
    return SyntaxTreeNode(tokens)


@cache
def _parser(math: bool) -> MarkdownIt:
    # markdown-it silently skips whatever lies deeper than maxNesting, so our own limit must come first.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_DEPTH + 2})
    parser.enable(["table", "strikethrough"]).use(article_rules)
    parser.core.ruler.before("inline", "limits", _refuse_huge_paragraphs)
    parser.use(footnote_plugin, inline=False, move_to_end=False)  # Moving them drops the unused notes.
    if math:
        strict = dict.fromkeys(["allow_labels", "allow_space", "allow_digits", "allow_blank_lines"], False)
        parser.use(dollarmath_plugin, double_inline=True, **strict)
    parser.parse("Rules are compiled\non first use, which two threads must not share.")
    return parser


def _refuse_huge_paragraphs(state: StateCore) -> None:
    paragraphs = [token for token in state.tokens if token.type == "inline"]
    if sum(token.content.count("[") for token in paragraphs) > MAX_BRACKETS_IN_ALL:
        raise BadArticle(f"The text has over {MAX_BRACKETS_IN_ALL:,} links and square brackets. Divide it.")
    for token in paragraphs:
        if len(token.content) > MAX_CHARACTERS or token.content.count("[") > MAX_BRACKETS:
            raise BadArticle(
                f"The paragraph at line {(token.map or [0])[0] + 1} has over {MAX_CHARACTERS:,} characters or "
                f"{MAX_BRACKETS:,} square brackets. Divide it with blank lines."
            )


def _refuse_deep_nesting(tokens: Sequence[Token], depth: int = 0, line: int = 0) -> None:
    for token in tokens:
        depth += token.nesting
        line = token.map[0] if token.map else line
        if depth > MAX_DEPTH:
            raise BadArticle(f"Line {line + 1} nests lists, quotes or emphasis too deeply to be read. Flatten it.")
        if token.children:
            _refuse_deep_nesting(token.children, depth + 1, line)


def _words(node: SyntaxTreeNode, citations: bool) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.token and not node.children and node.type != "inline":
        return node.content
    if node.is_root or node.type == "footnote_reference" or (node.block and node.type != "inline"):
        return "\n".join(filter(None, (plain_text(child, citations=citations) for child in node.children)))
    words = ""
    for child in node.children:
        words = words.rstrip() if child.type == "citation" and not citations else words + _words(child, citations)
    return words
