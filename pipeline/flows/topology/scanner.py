"""Reads a `.at` file piece by piece. What a piece is depends on where it stands, so the parser asks for each."""

import re
from bisect import bisect_right
from textwrap import dedent

from pipeline.errors import BadInput

MAX_PROMPT = 50_000
_SPACE = re.compile(r"(?:[^\S\n]|#[^\n]*)*+")
_SPACE_OR_LINES = re.compile(r"(?:\s|#[^\n]*)*+")
_BRACES = re.compile(r"[{}]")
_BRACES_OUTSIDE_QUOTES = re.compile(r'"[^"]*+"?|[{}]')


class Scanner:
    def __init__(self, text: str, origin: str) -> None:
        self._text, self._origin, self._at = text, origin, 0
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    @property
    def line(self) -> int:
        return bisect_right(self._line_starts, self._at)

    def skip_lines(self) -> None:
        self._at = self._after(_SPACE_OR_LINES)

    def peek(self, pattern: str, *, across_lines: bool = False) -> re.Match[str] | None:
        return re.compile(pattern).match(self._text, self._after(_SPACE_OR_LINES if across_lines else _SPACE))

    def take(self, pattern: str, *, across_lines: bool = False) -> re.Match[str] | None:
        if match := self.peek(pattern, across_lines=across_lines):
            self._at = match.end()
        return match

    def expect(self, pattern: str, wanted: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        if self.peek("[“”‘’']"):
            raise self.error('This quotation mark cannot open a string. Use straight double quotes: "like this".')
        if self.peek(r'"[^"\n]*+(?!")'):
            raise self.error("This string is not closed. End it with a quotation mark on the same line.")
        found = self.peek(r"\S{1,30}")
        raise self.error(f"Expected {wanted}, but {f'found {found[0]!r}' if found else 'the line ends'}.")

    def error(self, message: str, line: int = 0) -> BadInput:
        return BadInput(f"{self._origin}:{line or self.line}: {message}")

    def prompt(self) -> str:
        """The text up to the closing brace, without its indent or the quotes around it."""
        rest = self._text[self._at : self._at + MAX_PROMPT]
        body = _up_to_closing_brace(rest, _BRACES_OUTSIDE_QUOTES) if rest.lstrip().startswith('"') else None
        if body is None or not _is_quoted(body):
            body = _up_to_closing_brace(rest, _BRACES)
        if body is None:
            raise self.error(
                f"This prompt is not closed within {MAX_PROMPT:,} characters. End it with a brace; "
                "if its text holds a lone brace, put the text in double quotes."
            )
        self._at += len(body) + 1
        first, _, others = (body.strip()[1:-1] if _is_quoted(body) else body).partition("\n")
        return f"{first}\n{dedent(others)}".strip()

    def _after(self, space: re.Pattern[str]) -> int:
        match = space.match(self._text, self._at)
        return match.end() if match else self._at


def _is_quoted(body: str) -> bool:
    return len(text := body.strip()) > 1 and text[0] == text[-1] == '"'


def _up_to_closing_brace(text: str, pieces: re.Pattern[str]) -> str | None:
    depth = 1
    for piece in pieces.finditer(text):
        depth += {"{": 1, "}": -1}.get(piece[0], 0)
        if not depth:
            return text[: piece.start()]
    return None
