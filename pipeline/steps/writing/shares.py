"""Dividing a revision between agents who work side by side, each on a section or a part of one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from memory.words import count_words
from pipeline.agents.briefing import Feedback
from pipeline.steps.paragraphs import Paragraphs

MOST_SHARES = 8
WORDS_WORTH_A_CALL = 200
_NAMED = re.compile(r"(?:¶|\b[Pp]aragraphs?:? )(\d{1,6})")
_OF_THE_WHOLE = re.compile(r"^\W*paragraph: null", re.MULTILINE)


@dataclass(frozen=True)
class Share:
    paragraphs: Sequence[int]
    faulted: Sequence[int]

    def __str__(self) -> str:
        starts = [number for number in self.paragraphs if number - 1 not in self.paragraphs]
        ends = [number for number in self.paragraphs if number + 1 not in self.paragraphs]
        return " and ".join(f"¶{start} to ¶{end}" for start, end in zip(starts, ends, strict=True))


def shares_of(paragraphs: Paragraphs, feedback: Sequence[Feedback]) -> list[Share]:
    """None if any of the feedback is about the text as a whole, which one mind must then mend."""
    named = [{int(number) for number in _NAMED.findall(each.text)} for each in feedback]
    if not all(named) or any(_OF_THE_WHOLE.search(each.text) for each in feedback):
        return []
    faulted = sorted(set().union(*named))
    starts = [number for number, text in enumerate(paragraphs.texts(), 1) if number == 1 or text.startswith("## ")]
    sections = [range(start, end) for start, end in pairwise([*starts, len(paragraphs) + 1])]
    shares = [Share(section, held) for section in sections if (held := [each for each in faulted if each in section])]
    shares = [part for share in shares for part in _halved(share)]
    shares = _merged(shares, [count_words(text) for text in paragraphs.texts()])
    return shares if len(shares) > 1 else []


def _merged(shares: list[Share], words: Sequence[int]) -> list[Share]:
    """Each agent is paid to read the whole draft, so shares with little to write go to one."""

    def to_write(share: Share) -> int:
        return sum(words[number - 1] for number in share.faulted)

    most = max([WORDS_WORTH_A_CALL, *map(to_write, shares)])
    while len(shares) > 2:
        first, second, *others = sorted(shares, key=to_write)
        both = Share(sorted([*first.paragraphs, *second.paragraphs]), sorted([*first.faulted, *second.faulted]))
        if len(shares) <= MOST_SHARES and to_write(both) > most:
            break
        shares = [both, *others]
    return sorted(shares, key=lambda share: share.paragraphs[0])


def _halved(share: Share) -> list[Share]:
    """A section with much to mend is divided too, but only at a paragraph that stays as it is."""
    gaps = [at for at in range(1, len(share.faulted)) if share.faulted[at] - share.faulted[at - 1] > 1]
    if len(share.faulted) <= 2 or not gaps:
        return [share]
    at = min(gaps, key=lambda at: abs(2 * at - len(share.faulted)))
    border = share.paragraphs.index(share.faulted[at])
    first = Share(share.paragraphs[:border], share.faulted[:at])
    second = Share(share.paragraphs[border:], share.faulted[at:])
    return [*_halved(first), *_halved(second)]
