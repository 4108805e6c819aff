"""Whether an edit only mended the spelling, so that a verdict on the old sentence holds for the new."""

import re
from difflib import SequenceMatcher
from functools import cache, lru_cache

from spellchecker import SpellChecker

from pipeline.citations.figures import find_figures
from pipeline.citations.wording import negations, words_of
from pipeline.library.sentences import quotation_spans

_MOST_SLIPS = 3
_LONG_WORD = 8
# Signs that carry meaning are tokens. Commas, stops, hyphens within words and the style of quote marks are not.
_TOKEN = re.compile(r"\w+(?:['’]\w+)*|[?？%$€£¥₹<>≤≥±+=~]|(?<!\w)[-−–](?=[\d$€£])")
_CONFUSED = ("a an", "its it's", "their there they're", "then than", "your you're", "whose who's", "form from")


def is_typo(old: str, new: str) -> bool:
    """One real word for another is no typo, however alike they look: "hired" and "fired"."""
    if old == new:
        return True
    if abs(len(old) - len(new)) > _MOST_SLIPS * _LONG_WORD:
        return False
    was, now = _tokens(old), _tokens(new)
    if len(set(was) ^ set(now)) > 3 * _MOST_SLIPS:
        return False
    edits = SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
    slips = [(was[low:high], now[start:end], start) for kind, low, high, start, end in edits if kind != "equal"]
    if len(slips) > _MOST_SLIPS or _substance(old) != _substance(new):
        return False
    return all(_is_slip(lost, gained, now, at) for lost, gained, at in slips)


@lru_cache(maxsize=4096)
def _tokens(text: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(text.replace("’", "'"))
    return [token.lower() if at == 0 and token.istitle() else token for at, token in enumerate(tokens)]


def _substance(text: str) -> object:
    figures = [(figure.text, figure.values) for figure in find_figures(text)]
    quotations = [words_of(text[start:end]) for start, end in quotation_spans(text)]
    return figures, quotations, negations(words_of(text))


def _is_slip(lost: list[str], gained: list[str], sentence: list[str], at: int) -> bool:
    if not gained:
        return len(lost) == 1 and lost[0] in sentence[max(at - 1, 0) : at + 1]  # "the the"
    if not all(word.islower() and word.replace("'", "").isalpha() for word in lost + gained):
        return False
    if "".join(lost) == "".join(gained):
        return not all(map(_is_english, lost + gained))  # "ofthe", but not "therapist"
    return len(lost) == len(gained) and all(_is_misspelt(*pair, sentence) for pair in zip(lost, gained, strict=True))


def _is_misspelt(wrong: str, right: str, sentence: list[str]) -> bool:
    if any({wrong, right} <= set(words.split()) for words in _CONFUSED):
        return True
    # A wrong first letter leaves too much open: what did the judge make of "xports"?
    starts_alike = wrong[0] == right[0] or wrong[:2] == right[1::-1]
    if not starts_alike or _distance(wrong, right) > 1 + (len(right) >= _LONG_WORD):
        return False
    # In another language, every word would look like a slip.
    in_english = 2 * sum(_is_english(word.lower()) for word in sentence) > len(sentence)
    return in_english and _is_english(wrong) != _is_english(right)


def _distance(one: str, other: str) -> int:
    """Letters added, dropped or changed. Two that changed places count once."""
    edits = SequenceMatcher(None, one, other).get_opcodes()
    changed = sum(max(high - low, end - start) for kind, low, high, start, end in edits if kind != "equal")
    apart = [at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs]
    is_swap = sorted(one) == sorted(other) and len(apart) == 2 and apart[1] - apart[0] == 1
    return 1 if is_swap else changed


def _is_english(word: str) -> bool:
    return word in _dictionary()


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()
