"""Code's last word on a figure: it stands in the evidence, or follows from it by arithmetic that is done again here."""

import math
import re
from collections.abc import Iterator, Sequence

from memory.words import STOP_WORDS, stem
from pipeline.citations.figures import MONTH, Figure, find_figures, stated_figures
from pipeline.citations.numerals import SCALES
from pipeline.citations.questions import Derivation
from pipeline.citations.units import convert, is_unit

_MONTH_BEFORE, _MONTH_AFTER = re.compile(rf"\b{MONTH}\.? $", re.I), re.compile(rf"(?:\w\w)? (?:of )?{MONTH}\b", re.I)
_MONTH_OF_A_YEAR = re.compile(rf"\b({MONTH})\.?(?: \d\d?(?:\w\w)?)?,? $", re.IGNORECASE)
_ANOTHER_YEAR = re.compile(
    r"\b(?:last|next|previous|following|coming|past|an?) (?:year|season|spring|summer|autumn|fall|winter|month|"
    rf"{MONTH})\b|昨年|去年|来年|翌年|前年|明年",
    re.IGNORECASE,
)
_ANOTHER_DAY = re.compile(r"\b(?:yesterday|tomorrow|last night|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b", re.I)


def unconfirmed_figures(
    figures: Sequence[Figure],
    evidence: Sequence[str],
    dates: Sequence[str] = (),
    derivations: Sequence[Derivation] = (),
) -> list[Figure]:
    """`dates` are the sources' dates of publication, which can vouch for a year or a day and nothing else."""
    text = "\n".join(evidence)
    stated = [figure for sentence in evidence for figure in stated_figures(sentence)]
    dated = [figure for date in dates for figure in stated_figures(re.sub(r"[T ]\d\d:.*", "", date))]

    def is_confirmed(figure: Figure) -> bool:
        known = stated + dated if figure.is_year or _is_day(figure) else stated
        return (
            (any(map(figure.is_stated_by, known)) and not _is_misplaced(figure, stated, dated))
            or _stands_in_a_column_of_percentages(figure, stated, text)
            or any(_follows(figure, derivation, stated + dated, text) for derivation in derivations)
            or (figure.is_casual and not _is_disputed(figure, stated))
        )

    return [figure for figure in figures if not is_confirmed(figure)]


def _is_misplaced(year: Figure, stated: Sequence[Figure], dated: Sequence[Figure]) -> bool:
    """ "April 2015", where the evidence has "April 2014", and has 2015 only with another month or name."""
    if not year.is_year or not (owners := _owners(year)) or any(map(year.is_stated_by, dated)):
        return False
    same = [_owners(other) for other in stated if year.is_stated_by(other)]
    rivals = [other for other in stated if other.is_year and not year.is_stated_by(other)]
    return all(theirs and not theirs & owners for theirs in same) and any(_owners(other) & owners for other in rivals)


def _owners(year: Figure) -> set[str]:
    """The month before a year, and the name after it."""
    month, name = _MONTH_OF_A_YEAR.search(year.before), re.match(r" ([A-Z][a-z]+)", year.after)
    return {*([month[1][:3].lower()] if month else []), *([stem(name[1].lower())] if name else [])}


def _is_day(figure: Figure) -> bool:
    return bool(
        _MONTH_BEFORE.search(figure.before) or _MONTH_AFTER.match(figure.after) or figure.unit[:1] in ("月", "日")
    )


def _is_disputed(count: Figure, stated: Sequence[Figure]) -> bool:
    """A counting word is left to the judge, unless it measures something or the evidence has another count."""
    if count.percentages or count.amounts == (1,) or not count.unit or count.unit in STOP_WORDS:
        return False
    if count.text.lower().endswith(("st", "nd", "rd", "th")):
        return False
    if is_unit(count.unit):
        return True
    if re.search(r"\b(?:the|these|those|all|other) $", count.before, re.IGNORECASE):
        return False
    rivals = (other for other in stated if other.amounts != (1,) and not other.is_year)
    return any(stem(other.unit) == stem(count.unit) for other in rivals)


def _stands_in_a_column_of_percentages(figure: Figure, stated: Sequence[Figure], text: str) -> bool:
    if figure.amounts or not re.search(r"(?<![\d ])\s*\(%\)|(?<!\d)(?<!\d )%|\(per ?cent\)|\bin per ?cent\b", text):
        return False
    return any(figure.agrees_with(amount) for other in stated for amount in other.amounts)


def _follows(figure: Figure, derivation: Derivation, stated: Sequence[Figure], text: str) -> bool:
    if not any(set(named.values) & set(figure.values) for named in find_figures(derivation.figure)):
        return False
    if derivation.operation == "unit":
        results = _converted(figure, derivation.inputs, stated, text)
    elif derivation.operation == "date":
        results = _dates(figure, derivation.inputs, stated, text)
    else:
        results = _calculated(figure, derivation, stated)
    return any(figure.agrees_with(abs(result)) for result in results)


def _calculated(figure: Figure, derivation: Derivation, stated: Sequence[Figure]) -> Iterator[float]:
    # What is left of a whole needs no source for the 100.
    whole = (100,) if derivation.operation == "difference" and figure.percentages else ()
    inputs = derivation.inputs
    if not all(value in whole or _stating(value, stated) for value in inputs):
        return
    if any(inputs.count(value) > max(len(_stating(value, stated)), 1) for value in inputs):
        return
    match derivation.operation, inputs:
        case "sum", [_, _, *_]:
            yield sum(inputs)
        case "product", [_, _, *_]:
            yield math.prod(inputs) / (100 if any(_is_percentage(value, stated) for value in inputs) else 1)
        case "difference", [first, second]:
            yield first - second
        case "ratio", [first, second] if second:
            yield first / second
        case "share", [part, total] if total and figure.percentages:
            yield 100 * part / total
        case "change", [old, new] if old and figure.percentages:
            yield 100 * (new - old) / old


def _converted(figure: Figure, inputs: Sequence[float], stated: Sequence[Figure], text: str) -> Iterator[float]:
    # A table says "in millions" once, above its numbers.
    scales = [SCALES[word.lower()] for word in re.findall(r"(?<![\d ]) ?\b(thousand|[mb]illion)s?\b", text, re.I)]
    for value in inputs[:1]:
        for other in _stating(value, stated):
            yield from (value * scale for scale in scales)
            if (converted := convert(value, other.unit, figure.unit)) is not None:
                yield converted
            if figure.percentages and value <= 1:
                yield 100 * value


def _dates(figure: Figure, inputs: Sequence[float], stated: Sequence[Figure], text: str) -> Iterator[float]:
    if len(inputs) != 2 or not _stating(inputs[0], stated):
        return
    start, distance = inputs[0], abs(inputs[1])
    if figure.is_year:
        is_implied = distance == 1 and _ANOTHER_YEAR.search(text)
    else:
        is_implied = distance <= 7 and _is_day(figure) and _ANOTHER_DAY.search(text)
    if is_implied or _stating(distance, stated):
        yield start + inputs[1]


def _stating(value: float, stated: Sequence[Figure]) -> list[Figure]:
    return [figure for figure in stated if any(math.isclose(abs(value), known) for known in figure.values)]


def _is_percentage(value: float, stated: Sequence[Figure]) -> bool:
    return any(figure.percentages for figure in _stating(value, stated))
