"""A draft as numbered paragraphs, which reviewers point at and revisers edit."""

import re
from collections.abc import Collection, Sequence

from pipeline.agents.output import InvalidOutput
from pipeline.heap import cached_while_busy
from pipeline.steps.schemas import Edit
from publishing.errors import BadArticle
from publishing.markdown import lines_of, parse

_NUMBER = re.compile(r"^¶\d+[ \n]", re.MULTILINE)


class Paragraphs:
    def __init__(self, text: str) -> None:
        self._lines = lines_of(text)
        self._spans = [self._without_blank_end(start, end) for start, end in _block_lines(text)]

    def __len__(self) -> int:
        return len(self._spans)

    def texts(self) -> list[str]:
        return ["".join(self._lines[start:end]).strip() for start, end in self._spans]

    def numbered(self) -> str:
        lines = self._lines.copy()
        for number, (start, _) in enumerate(self._spans, 1):
            lines[start] = f"¶{number} {lines[start]}"
        return "".join(lines)

    def number_at(self, line: int) -> int:
        """The paragraph that holds a line. Both count from 1."""
        return max(1, sum(start < line for start, _ in self._spans))

    def check(self, edits: Sequence[Edit]) -> None:
        changed = [edit.paragraph for edit in edits if edit.action != "insert_after"]
        for edit in edits:
            check_readable(edit.text)
            if not 1 <= edit.paragraph <= len(self):
                raise InvalidOutput(f"there is no paragraph {edit.paragraph}; they run from 1 to {len(self)}")
            if changed.count(edit.paragraph) > 1:
                raise InvalidOutput(f"paragraph {edit.paragraph} is replaced or deleted more than once")
            if edit.action != "delete" and not edit.text.strip():
                raise InvalidOutput(f"the edit of paragraph {edit.paragraph} has no text")
        if sum(edit.action == "delete" for edit in edits) == len(edits) == len(self):
            raise InvalidOutput("the edits leave nothing of the draft")

    def edited(self, edits: Sequence[Edit]) -> str:
        """What no edit names stays byte for byte, so its checks still hold."""
        lines = self._lines.copy()
        for number in sorted({edit.paragraph for edit in edits}, reverse=True):
            start, end = self._spans[number - 1]
            own = [edit for edit in edits if edit.paragraph == number]
            blocks = _blocks_after("".join(lines[start:end]), own)
            if end < len(lines) and not lines[end].strip():
                end += 1
            before = "\n" if start and lines[start - 1].strip() else ""
            after = "\n" if blocks and end < len(lines) else ""
            lines[start:end] = [before + "\n".join(blocks) + after]
        return "".join(lines)

    def _without_blank_end(self, start: int, end: int) -> tuple[int, int]:
        end = min(end, len(self._lines))
        while end > start + 1 and not self._lines[end - 1].strip():
            end -= 1
        return start, end


def locked_in(text: str, locked: Collection[str]) -> set[str]:
    return set(Paragraphs(text).texts()).intersection(locked) if locked else set()


def check_readable(text: str) -> None:
    try:
        _block_lines(text)
    except BadArticle as error:
        raise InvalidOutput(str(error)) from None


@cached_while_busy(256)  # By the time that its review begins, other runs have pushed a draft's tree out of the cache.
def _block_lines(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(block.map for block in parse(text).children if block.map)


def _blocks_after(paragraph: str, edits: Sequence[Edit]) -> list[str]:
    kept = [paragraph if paragraph.endswith("\n") else f"{paragraph}\n"]
    inserted = []
    for edit in edits:
        text = _NUMBER.sub("", edit.text).strip() + "\n"
        if edit.action == "insert_after":
            inserted.append(text)
        else:
            kept = [text] if edit.action == "replace" else []
    return kept + inserted
