"""What an edit changed beyond the wording: figures, names, negations, citations and quotations."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from memory.ranking import Index, best_first
from memory.words import STOP_WORDS, fold, terms
from pipeline.citations.claims import Claim, read_pieces
from pipeline.citations.figures import Figure, find_figures
from pipeline.citations.quotations import quotations_in
from pipeline.citations.wording import negations, words_of

Kind = Literal["figure", "name", "negation", "citation", "quotation"]

_SHARE_OF_TERMS_KEPT = 0.3
_TERMS_LOOKED_UP = 6
_NAME = re.compile(r"[\u30a1-\u30fa][\u30a1-\u30fc]+|[^\W\d_\u2e80-\uffff]+")
_OPENER = re.compile(
    r"\w+(?:ly|ing|ed)|however|yet|still|many|although|meanwhile|later|today|since|one|every|now"
    r"|taken|given|seen|put|instead|perhaps|overall|moreover|nevertheless|therefore|thus|despite|unlike|often",
    re.I,
)


@dataclass(frozen=True)
class Change:
    kind: Kind
    before: str  # Empty where the sentence is new.
    after: str  # Empty where it was cut.
    line: int  # In the new text.
    lost: tuple[str, ...] = ()
    gained: tuple[str, ...] = ()

    def __str__(self) -> str:
        lost, gained = ", ".join(self.lost), ", ".join(self.gained)
        what = (
            f"{lost} became {gained}" if lost and gained else f"{lost} was dropped" if lost else f"{gained} was added"
        )
        if self.before and self.after:
            return f"Line {self.line}, {self.kind}: {what}. “{self.before}” now reads “{self.after}”"
        return (
            f"Line {self.line}, {self.kind}: {what}. {'Cut' if self.before else 'New'}: “{self.before or self.after}”"
        )


def changes_of_substance(old: str, new: str, *, math: bool = False) -> list[Change]:
    """In the order of the new text. Sentences may be moved, joined, divided or reworded without a change."""
    was, now = read_pieces(old, math=math), read_pieces(new, math=math)
    ordinary = {word for word in _NAME.findall(f"{old} {new}") if word.islower()}
    changes = [
        Change(kind, _text(before), _text(after), line, lost, gained)
        for before, after, line in _counterparts(was, now)
        for kind, (lost, gained) in _differences(before, after, ordinary).items()
        if lost or gained
    ]
    return sorted(changes, key=lambda change: change.line)


def _counterparts(was: Sequence[Claim], now: Sequence[Claim]) -> Iterator[tuple[list[Claim], list[Claim], int]]:
    """Groups of changed sentences that are most like each other, with their line in the new text."""
    gone, come = _without(was, now), _without(now, was)
    pairs = [*_nearest(gone, come), *((old, new) for new, old in _nearest(come, gone))]
    group_of = list(range(len(gone) + len(come)))
    for old, new in pairs:
        kept, merged = group_of[old], group_of[len(gone) + new]
        group_of = [kept if group == merged else group for group in group_of] if kept != merged else group_of
    groups: dict[int, tuple[list[Claim], list[Claim]]] = {}
    for at, (group, piece) in enumerate(zip(group_of, gone + come, strict=True)):
        groups.setdefault(group, ([], []))[at >= len(gone)].append(piece)
    lines = {piece.text: piece.line for piece in now}
    for before, after in groups.values():
        yield before, after, after[0].line if after else lines.get(before[0].before, before[0].line)


def _without(pieces: Sequence[Claim], others: Sequence[Claim]) -> list[Claim]:
    unmatched = Counter((piece.text, _cited([piece])) for piece in others)
    left = []
    for piece in pieces:
        unmatched[identity := (piece.text, _cited([piece]))] -= 1
        if unmatched[identity] < 0:
            left.append(piece)
    return left


def _nearest(pieces: list[Claim], others: list[Claim]) -> Iterator[tuple[int, int]]:
    their_terms = [terms(other.text) for other in others]
    index = Index(their_terms)
    for at, piece in enumerate(pieces):
        own = set(terms(piece.text))
        rarest = sorted(own & index.postings.keys(), key=lambda term: (len(index.postings[term]), term))
        for best in best_first(index.scores(rarest[:_TERMS_LOOKED_UP]))[:1]:
            if len(own.intersection(their_terms[best])) >= _SHARE_OF_TERMS_KEPT * len(own):
                yield at, best


_Difference = tuple[tuple[str, ...], tuple[str, ...]]


def _differences(before: list[Claim], after: list[Claim], ordinary: set[str]) -> dict[Kind, _Difference]:
    def both_ways(missing: Callable[[list[Claim], list[Claim]], Sequence[str]]) -> _Difference:
        return tuple(dict.fromkeys(missing(before, after))), tuple(dict.fromkeys(missing(after, before)))

    return {
        "figure": both_ways(_missing_figures),
        "name": both_ways(lambda these, those: _missing_names(these, those, ordinary)),
        "negation": both_ways(_missing_negations) if before and after else ((), ()),
        "citation": both_ways(lambda these, those: [each for each in _cited(these) if each not in _cited(those)]),
        "quotation": both_ways(_missing_quotations),
    }


def _missing_figures(these: list[Claim], those: list[Claim]) -> list[str]:
    mine, theirs = _figures(these), _figures(those)
    missing = [figure for figure in mine if not any(_is_same(figure, other) for other in theirs)]
    # "From 10 to 20" and "from 20 to 10" have the same figures in the same places, but not each in its own.
    if not missing and [_word_before(figure) for figure in mine] == [_word_before(figure) for figure in theirs]:
        missing = [figure for figure, other in zip(mine, theirs, strict=True) if not _is_same(figure, other)]
    return [f"{figure.hedge} {figure.as_written}".strip() for figure in missing]


def _figures(pieces: list[Claim]) -> list[Figure]:
    found = (figure for piece in pieces for figure in find_figures(piece.checkable))
    return [figure for figure in found if not (figure.is_casual and figure.amounts == (1,))]


def _is_same(figure: Figure, other: Figure) -> bool:
    is_equal = figure.text == other.text or bool(set(figure.values) & set(other.values))
    return is_equal and figure.hedge == other.hedge and (figure.is_stated_by(other) or other.is_stated_by(figure))


def _word_before(figure: Figure) -> list[str]:
    return [word for word in words_of(figure.before) if word.isalpha()][-1:]


def _missing_names(these: list[Claim], those: list[Claim], ordinary: set[str]) -> list[str]:
    known = set(_NAME.findall(fold(_text(those))))
    return [name for piece in these for name in _names(piece, ordinary) if fold(name) not in known]


def _names(piece: Claim, ordinary: set[str]) -> Iterator[str]:
    for at, word in enumerate(_NAME.findall(piece.checkable)):
        # Any word has a capital at the start of a sentence, or in a heading.
        must_be_capital = at == 0 or piece.place == "heading"
        is_ordinary = must_be_capital and (word.lower() in ordinary or _OPENER.fullmatch(word))
        if not (word.islower() or is_ordinary or (word.istitle() and word.lower() in STOP_WORDS and word != "May")):
            yield word


def _missing_negations(these: list[Claim], those: list[Claim]) -> list[str]:
    return ["“not”"] if negations(words_of(_text(these))) > negations(words_of(_text(those))) else []


def _missing_quotations(these: list[Claim], those: list[Claim]) -> list[str]:
    kept = [words_of(quotation) for piece in those for quotation in quotations_in(piece)]
    return [
        f"“{quotation}”" for piece in these for quotation in quotations_in(piece) if words_of(quotation) not in kept
    ]


def _cited(pieces: list[Claim]) -> tuple[str, ...]:
    return tuple(sorted({target for piece in pieces for target in piece.cites + piece.covered_by}))


def _text(pieces: list[Claim]) -> str:
    return " ".join(piece.text for piece in pieces)
