"""Reads the rules that code can check out of a list of phrases and a style guide."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from memory.recollection import VoiceRules

STOCK_PHRASES = (Path(__file__).parent / "stock_phrases.md").read_text(encoding="utf-8").strip()
LONGEST_PHRASE = 100
BULLET = r"(?:[-*+•]|\d{1,6}[.)])[ \t]+"

_QUOTED = r'["“„«「`][^"“”«»「」`]+["”“»」`]'
_SEVERAL = rf"{_QUOTED}(?:,?(?: or| and)? ?{_QUOTED})*"
_NEVER = re.compile(rf"(?:avoid|(?:never|do not|don['’]t) (?:use|write|say)):? ({_SEVERAL})", re.IGNORECASE)
_INSTEAD = re.compile(rf"(?:use|write|say) ({_QUOTED}),? (?:not|never|instead of) ({_SEVERAL})", re.IGNORECASE)
_ALLOW = re.compile(rf"allow:? ({_SEVERAL})", re.IGNORECASE)
_LONGEST = re.compile(r"longest sentence: ([1-9]\d{0,3})(?: words)?", re.IGNORECASE)


@lru_cache(maxsize=32)
def read_rules(phrase_lists: tuple[str, ...], style_guides: tuple[str, ...]) -> VoiceRules:
    """A rule is a whole line of a guide, so that advice with an 'unless' is left to judgement. The later rule wins."""
    instead = {phrase: "" for text in phrase_lists for line in _lines(text) for phrase in _quoted(line) or [line]}
    longest = None
    for line in (line.rstrip(".") for guide in style_guides for line in _lines(guide)):
        if found := _NEVER.fullmatch(line):
            instead |= dict.fromkeys(_quoted(found[1]), "")
        elif found := _INSTEAD.fullmatch(line):
            instead = _without(instead, found[1]) | dict.fromkeys(_quoted(found[2]), found[1][1:-1])
        elif found := _ALLOW.fullmatch(line):
            instead = _without(instead, found[1])
        elif found := _LONGEST.fullmatch(line):
            longest = int(found[1])
    usable = {wrong: right for wrong, right in instead.items() if wrong.strip("* ") and len(wrong) <= LONGEST_PHRASE}
    return VoiceRules(
        banned_phrases=tuple(wrong for wrong, right in usable.items() if not right),
        replacements=tuple((wrong, right) for wrong, right in usable.items() if right),
        longest_sentence=longest,
    )


def _lines(text: str) -> Iterator[str]:
    for line in map(str.strip, text.splitlines()):
        if line and not line.startswith(("#", "<!--")):
            yield " ".join(re.sub(f"^{BULLET}", "", line).split())


def _quoted(text: str) -> list[str]:
    return [each[1:-1].strip() for each in re.findall(_QUOTED, text)] if re.fullmatch(_SEVERAL, text) else []


def _without(rules: dict[str, str], quoted: str) -> dict[str, str]:
    allowed = {phrase.casefold().replace("*", "") for phrase in _quoted(quoted)}
    return {wrong: right for wrong, right in rules.items() if wrong.casefold().replace("*", "") not in allowed}
