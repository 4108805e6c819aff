"""What an editor changed, and whether there is anything to learn from it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from memory.recollection import Value
from memory.words import UNSPACED, terms

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|\s+|.")
_CONTEXT = 16  # Words and the spaces between them.
_LONGEST_SIDE = 600
_LONGEST_COMPARED = 1500
_HABIT = 3  # The same small change, made this often, is no slip.
_REWRITTEN = 0.2


class Edit(Value):
    before: str
    after: str
    slips: tuple[str, ...] | None = None  # The letters that changed, if only spelling, punctuation and figures did.


def edits_between(before: str, after: str) -> Iterator[Edit]:
    """One for each changed paragraph, cut down to the change and a few words around it."""
    old, new = (list(filter(None, map(str.strip, text.splitlines()))) for text in (before, after))
    for action, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if action != "equal":
            removed, added = old[start:end], new[new_start:new_end]
            pairs = (
                zip(removed, added, strict=True)
                if len(removed) == len(added)
                else [("\n".join(removed), "\n".join(added))]
            )
            yield from filter(None, (_edit(*pair) for pair in pairs))


def telling(edits: Sequence[Edit]) -> list[Edit]:
    """Without mended typos and figures, which show no taste."""
    repeats = Counter(slip for edit in edits for slip in edit.slips or ())
    return [edit for edit in edits if edit.slips is None or any(repeats[slip] >= _HABIT for slip in edit.slips)]


def is_rewritten(before: str, after: str) -> bool:
    old, new = Counter(terms(before)), Counter(terms(after))
    return max((old - new).total(), (new - old).total()) > max(_REWRITTEN * old.total(), 10)


def _edit(before: str, after: str) -> Edit | None:
    old, new = (_WORD.findall(" ".join(text.split()))[:_LONGEST_COMPARED] for text in (before, after))
    changes = [change[1:] for change in SequenceMatcher(None, old, new).get_opcodes() if change[0] != "equal"]
    if not changes:
        return None
    swaps = [("".join(old[start:end]), "".join(new[new_start:new_end])) for start, end, new_start, new_end in changes]
    is_slight = all(_is_slip(*swap) for swap in swaps)
    return Edit(
        before=_around(old, changes[0][0], changes[-1][1]),
        after=_around(new, changes[0][2], changes[-1][3]),
        slips=tuple(filter(None, (_letters_changed(*swap) for swap in swaps))) if is_slight else None,
    )


def _is_slip(old: str, new: str) -> bool:
    old, new = (re.sub(r"[\W\d]", "", text).lower() for text in (old, new))
    return max(len(old), len(new)) <= 3 or (len(old) < 40 and SequenceMatcher(None, old, new).ratio() >= 0.7)


def _letters_changed(old: str, new: str) -> str:
    """The same for "color" to "colour" and for "labor" to "labour"."""
    removed, added = (Counter(re.sub(r"\d", "", text[:100])) for text in (old, new))
    return "" if removed == added else f"{sorted(removed - added)} {sorted(added - removed)}"


def _around(words: Sequence[str], start: int, end: int) -> str:
    start, end = max(start - _CONTEXT, 0), end + _CONTEXT
    text = "".join(words[start:end]).strip()
    is_cut = end < len(words) or len(text) > _LONGEST_SIDE
    return f"{'…' if start else ''}{text[:_LONGEST_SIDE]}{'…' if is_cut else ''}"
