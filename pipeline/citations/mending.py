"""One sentence in its Markdown source. Each guess at where it stands is proved by reading the result again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from textwrap import dedent

from pipeline.citations.claims import Claim, read_pieces
from pipeline.citations.manuscripts import prose_of
from pipeline.errors import BadInput
from publishing.evidence import letters

UNSAFE = "This cannot be told apart safely from the Markdown around it. Change it in the editor."

_MOST_ENDS = 40
_STAND_IN = "Another sentence stands here"
_LINE_START = re.compile(r"(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)]|#{1,6})[ \t]|\[\^[^\]\s]+\]:))*[ \t]*")
_MAY_END = re.compile(r"""(?<=[.!?…।؟)\]”’»"'*_`>])(?=\s)|(?<=[。！？｡」』）\]\)])|(?<=\S)(?=[ \t]*$)""", re.M)
_BLANK_LINE = re.compile(r"\n[ \t>]*(?=\n)|\Z")
_DEFINITION = re.compile(r"^ {0,3}(\[[^\]\n]+\]):.*$", re.MULTILINE)
_LINK = r"\[(?P<words>(?:[^\[\]]|\[[^\[\]]*\])*)\](?:\((?:[^()]|\([^()]*\))*\)|\[(?![S^]?\d)[^\[\]]*\])"
_CITATION = re.compile(rf"(?P<open> ?\(| )?(?<!!){_LINK}(?P<close>\))?| ?\[(?:\^[^\]\s]+|S?\d[S\d ,;–-]*)\]")
_CLOSING = re.compile(r"(?:\s*\||[.!?。！？:])?$")


@dataclass(frozen=True)
class Manuscript:
    """`by_anyone` is for a file written elsewhere, which may have front matter and components."""

    text: str
    by_anyone: bool = False
    math: bool = False

    @property
    def prose(self) -> str:
        return _prose(self.text) if self.by_anyone else self.text

    @property
    def pieces(self) -> Sequence[Claim]:
        return read_pieces(self.prose, math=self.math)

    def written(self, number: int) -> str | None:
        """The Markdown of a piece with its citations, if it can be changed on its own."""
        span = self._span(number)
        return self.text[span] if span else None

    def reworded(self, number: int, markdown: str) -> str:
        span = self._required_span(number)
        return _without_orphaned_notes(self.text, self.text[: span.start] + markdown + self.text[span.stop :])

    def without(self, number: int) -> str:
        span = self._required_span(number)
        before, after = self.text[: span.start], self.text[span.stop :].lstrip(" \t")
        head, newline, line = before.rpartition("\n")
        if not _LINE_START.fullmatch(line):
            text = (before if after[:1].strip() else before.rstrip(" \t")) + after
        elif after[:1].strip():
            text = before + after
        else:
            text = _joined(head + newline, line, after[1:])
        rest = [piece.text for at, piece in enumerate(self.pieces) if at != number]
        if [piece.text for piece in self._like(text).pieces] != rest:
            raise BadInput(UNSAFE)
        return _without_orphaned_notes(self.text, text)

    def citing(self, number: int, citation: str, *, alone: bool) -> str:
        """With a citation added, and with `alone` in place of those that it had."""
        markdown = self.text[self._required_span(number)]
        words = self._letters(markdown)
        for found in reversed(list(_CITATION.finditer(markdown))) if alone else ():
            kept = f"{found['open'] or ''}{found['words'] or ''}{found['close'] or ''}"
            trials = (markdown[: found.start()] + each + markdown[found.end() :] for each in (_stray(found), kept))
            markdown = next((trial for trial in trials if self._letters(trial) == words), markdown)
        closing = _CLOSING.search(markdown)
        assert closing
        markdown = f"{markdown[: closing.start()]} {citation}{closing[0]}"
        text = self.reworded(number, markdown)
        cited = self._like(text).pieces[number : number + 1]
        if not cited or letters(cited[0].text) != words or (alone and len({*cited[0].cites} - {*cited[0].bare}) != 1):
            raise BadInput("The citations of this sentence cannot be changed safely by code. Reword it by hand.")
        return text

    def _required_span(self, number: int) -> slice:
        if not (span := self._span(number)):
            raise BadInput(UNSAFE)
        return span

    def _span(self, number: int) -> slice | None:
        piece = self.pieces[number]
        if not (piece.is_claim or piece.place == "heading") or piece.line > len(self._line_starts):
            return None
        twins = sum((each.line, each.text) == (piece.line, piece.text) for each in self.pieces[:number])
        return next(islice(self._spans_of(piece), twins, None), None)

    def _spans_of(self, piece: Claim) -> Iterator[slice]:
        line, wanted = self._line_starts[piece.line - 1], letters(piece.text)
        top = max((found.end() for found in _BLANK_LINE.finditer(self.text, 0, line) if found[0]), default=0)
        opening, bottom = _LINE_START.match(self.text, line), _BLANK_LINE.search(self.text, line)
        assert opening and bottom
        block = slice(top, bottom.start())
        stops = [found.start() for found in _MAY_END.finditer(self.text, opening.end(), block.stop)]
        on_the_line = (stop for stop in stops if "\n" not in self.text[line : stop + 1])
        done = 0
        for start in [opening.end(), *(stop + (self.text[stop : stop + 1] == " ") for stop in on_the_line)]:
            if start < done or wanted[:2] not in letters(self.text[start : start + 200]):
                continue
            spans = self._spelling(wanted, start, [stop for stop in stops if stop > start][:_MOST_ENDS])
            if span := next((each for each in reversed(spans) if self._stands_alone(each, block, piece)), None):
                done = span.stop
                yield span

    def _spelling(self, wanted: str, start: int, stops: list[int]) -> list[slice]:
        """The spans from `start` that have these letters. The longest has the citations after the full stop too."""
        spans: list[slice] = []
        for stop in stops:
            if spans and re.search(r"\n\s*[<{:]", self.text[spans[-1].stop : stop]):  # A component's own line.
                break
            found = self._letters(self.text[start:stop])
            if found == wanted:
                spans.append(slice(start, stop))
            elif spans or (len(found) > 1 and found[:2] != wanted[:2]):
                break
        return spans

    def _stands_alone(self, span: slice, block: slice, piece: Claim) -> bool:
        """Whether other words in its place leave the rest of the block as it was, which half of `**a. B**` does not."""
        stand_in = _STAND_IN + ("。" if piece.text.endswith(tuple("。！？｡」』）")) else ".")
        other = self.text[block.start : span.start] + stand_in + self.text[span.stop : block.stop]
        was, now = self._read(self.text[block]), self._read(other)
        pairs = zip(was, now, strict=False)
        changed = [
            (old.text, new.text.strip(" |")) for old, new in pairs if (old.text, old.cites) != (new.text, new.cites)
        ]
        return len(was) == len(now) and changed == [(piece.text, stand_in)]

    def _letters(self, markdown: str) -> str:
        return letters("".join(piece.text for piece in self._read(markdown)))

    def _read(self, markdown: str) -> Sequence[Claim]:
        """A part of the text, with the link definitions that it needs."""
        used = [line for label, line in self._definitions if label in markdown.lower() and line not in markdown]
        part = self._like("\n\n".join([dedent(markdown), *used]))
        return read_pieces(prose_of(part.text) if self.by_anyone else part.text, math=self.math)

    def _like(self, text: str) -> Manuscript:
        return Manuscript(text, self.by_anyone, self.math)

    @cached_property
    def _definitions(self) -> list[tuple[str, str]]:
        return [(found[1].lower(), found[0]) for found in _DEFINITION.finditer(self.text) if found[1][1] != "^"]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]


def _stray(citation: re.Match[str]) -> str:
    """A bracket that the match took without its partner."""
    opened, closed = "(" in (citation["open"] or ""), bool(citation["close"])
    return "" if opened == closed else citation["open"] if opened else ")"


def _joined(before: str, marks: str, after: str) -> str:
    """What is left when a line loses all its words. Its list marker passes to a line that carries the item on."""
    line_start = _LINE_START.match(after)
    assert line_start
    if marks.strip(" \t>") and not line_start[0].strip(" \t>") and after[line_start.end() :][:1].strip():
        return before + marks + after[line_start.end() :]
    return before + (after.lstrip("\n") if before.endswith("\n\n") or not before else after)


def _without_orphaned_notes(old: str, new: str) -> str:
    """A footnote is published even if nothing points to it."""
    for label in set(re.findall(r"^(\[\^[^\]\s]+\]):", new, re.MULTILINE)):
        if new.count(label) == 1 < old.count(label):
            new = re.sub(rf"^{re.escape(label)}:.*(?:\n+(?=\[\^)|\n\n+(?=\S)|\n*\Z)", "", new, flags=re.MULTILINE)
    return new


_prose = lru_cache(maxsize=8)(prose_of)
