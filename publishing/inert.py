"""Reads MDX as its compiler would, and refuses whatever could run. It shares no code with the serialiser."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from publishing.errors import BadArticle

_MAX_NESTING = 100
_TAG = re.compile(r'<br />|<(/?)(em|strong|del|code|sup|p)(?: id="note-\w+")?>|[<{]')
_MATH = re.compile(r"(?<!\$)\$[^$]+\$(?!\$)")
_OPEN_ADDRESS = re.compile(r"(?:https?://|www\.)\S*$", re.IGNORECASE)
_SAFE_TARGET = re.compile(r"https?:|mailto:|(?![a-z][a-z0-9+.-]*:)", re.IGNORECASE)


def verify_inert(mdx: str, *, math: bool = False) -> None:
    """Refuse a body with an expression, an import or export, an active link, or a tag outside the allow-list."""
    if re.search(r"``` *mdx-code-block\r?$", mdx, re.MULTILINE):
        raise _refusal("a code fence that Docusaurus would run")
    for tables in (False, True) if "|" in mdx else (False,):  # A site may or may not have remark-gfm.
        for line, problem in _problems(_reader(tables, math).parse(mdx)):
            raise _refusal(f"{problem} on line {line}")


def _refusal(problem: str) -> BadArticle:
    return BadArticle(f"The MDX is not safe to publish: it has {problem}. Reword that passage or put it in code.")


@cache
def _reader(tables: bool, math: bool) -> MarkdownIt:
    # MDX has no indented code or autolinks. Without text_join, an escaped character is a token of its own.
    reader = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING})
    reader.disable(["code", "autolink", "text_join"])
    reader.validateLink = lambda url: True  # type: ignore[method-assign]
    if tables:
        reader.enable("table")
    if math:
        reader.inline.ruler.push("math", _math)
    reader.parse("Rules are compiled\non first use, which two threads must not share.")
    return reader


def _math(state: StateInline, silent: bool) -> bool:
    match = _MATH.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("math", "", 0)
    state.pos = match.end()
    return True


def _problems(tokens: Sequence[Token]) -> Iterator[tuple[int, str]]:
    for opening, token in pairwise(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.level >= _MAX_NESTING - 1:
            yield line, "nesting too deep to check"
        starts_a_line = token.type == "inline" and opening.level == 0 and not opening.markup.startswith("#")
        if starts_a_line and re.match(r"(?:import|export)\b", token.content):
            yield line, "an import or export"
        yield from ((line, problem) for problem in _inline_problems(token.children or []))


def _inline_problems(tokens: Sequence[Token]) -> Iterator[str]:
    open_tags: list[str] = []
    for token in tokens:
        if token.type == "text":
            yield from _tag_problems(token.content, open_tags)
            if token is not tokens[-1] and _OPEN_ADDRESS.search(token.content):
                yield "an address that would swallow the markup after it"
        if not _SAFE_TARGET.match(str(token.attrs.get("href") or token.attrs.get("src") or "")):
            yield "a link that is not http, https, mailto or relative"
        yield from _inline_problems(token.children or [])
    if open_tags:
        yield f"an unclosed <{open_tags[-1]}>"


def _tag_problems(text: str, open_tags: list[str]) -> Iterator[str]:
    for match in _TAG.finditer(text):
        closing, name = match.groups()
        if match[0] in ("{", "<"):
            yield f"{'an expression' if match[0] == '{' else 'a tag'} at {text[match.start() :][:30]!r}"
        elif name and not closing:
            open_tags.append(name)
        elif name and (not open_tags or open_tags.pop() != name):
            yield f"a stray </{name}>"
