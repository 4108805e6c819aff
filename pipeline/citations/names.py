"""Digits that assert nothing: those in names, numbering and idioms."""

import re
from collections.abc import Sequence

from memory.words import STOP_WORDS
from pipeline.citations.figures import MONTH, Figure, find_figures
from pipeline.citations.sources import NumberedText
from pipeline.citations.units import is_unit

_NUMBERING = re.compile(r"^\W*\d{1,2}(?:\.\d{1,2})*[.):] |(?<!\w)\(\d\)|(?<=[:;,] )\d\)")
_IDIOM = re.compile(
    r"\b(?:24/7|[1-4]D|[2-6]G|[48]K|2FA|1:1|50[/-]50|401\(k\)|21st[- ]century|twenty-first[- ]century)(?!\w)"
)
_DATE_PADDING = re.compile(r"(?<=\d{4}-)\d\d(?=-\d\d)|(?<=\d:)00\b")
# After a name or a dash, "Part 2" belongs to a title.
_OWN_PART = re.compile(
    r"(?:^\W*|\b[a-z]+,? \(?|^\w+ |[.:] )"
    r"(?i:step|part|table|figure|option|example|lesson|reason|myth|tip|phase|question) #?$"
)
_OWN_COUNT = re.compile(
    r" (?:\w+ )?(?:ways|reasons|lessons|steps|things|questions|tips|takeaways|myths|mistakes|ideas|differences)\b", re.I
)
_SOURCE_PART = re.compile(
    r"(?:\b(?:section|article|clause|paragraph|chapter|version|annex|appendix|recital|rule|table|figure|part)s?|§§?) ?"
    r"(?:[\d.]+(?:\(\w\))*(?:, and |, | and | or | to | through |[-–]))*$",
    re.IGNORECASE,
)
_JOINED_TO_A_NAME = re.compile(r"(?:[A-Za-z]|(?<![\w-])(?!Mid|Pre|Post|Top)[a-z]*[A-Z][\w.]*-(?:[\w.]+-)*)$")
_WORD_BEFORE = re.compile(r"([^\W\d_][\w+#]*)([ -])$")
_NOT_A_NAME = re.compile(
    rf"{MONTH}|since|around|nearly|almost|roughly|approximately|another|last|next|within|across|among|early|late|mid"
    r"|circa|top|spring|summer|autumn|fall|winter|fiscal|every|fully|exactly|perhaps|yet|today|aged?",
    re.IGNORECASE,
)


def asserted_figures(text: str, known: Sequence[NumberedText]) -> list[Figure]:
    """The figures that need evidence. The `known` texts tell "Apollo 13" from "paid Apollo 13 dollars"."""
    for pattern in (_NUMBERING, _IDIOM, _DATE_PADDING):
        text = pattern.sub(" ", text)
    in_title_case = not any(word.islower() and word not in STOP_WORDS for word in re.findall(r"[A-Za-z]+", text))
    return [figure for figure in find_figures(text) if not _asserts_nothing(figure, known, in_title_case)]


def names_a_part(figure: Figure) -> bool:
    return bool(_SOURCE_PART.search(figure.before))


def _asserts_nothing(figure: Figure, known: Sequence[NumberedText], in_title_case: bool) -> bool:
    if figure.percentages or figure.currency or not re.fullmatch(r"[\d.]+[A-Za-z]?", figure.text):
        return False
    if _JOINED_TO_A_NAME.search(figure.before) or re.match(r"[a-z]+\d\w", figure.after):
        return True
    if _counts_the_articles_parts(figure):
        return True
    if names_a_part(figure):
        return any(snapshot.has_part(figure.text) for snapshot in known)
    return _follows_a_name(figure, known, in_title_case)


def _counts_the_articles_parts(figure: Figure) -> bool:
    small = figure.text.isdigit() and figure.amounts[0] <= 12
    is_announced = re.search(r"(?:^|: |\b(?:the|these|here are) )$", figure.before, re.IGNORECASE)
    return small and bool(_OWN_PART.search(figure.before) or (is_announced and _OWN_COUNT.match(figure.after)))


def _follows_a_name(figure: Figure, known: Sequence[NumberedText], in_title_case: bool) -> bool:
    before = _WORD_BEFORE.search(figure.before)
    if not before or before[1].lower() in STOP_WORDS or _NOT_A_NAME.fullmatch(before[1]):
        return False
    name = before[1]
    if (name.islower() and before[2] == " ") or not re.search("[A-Za-z]", name) or is_unit(figure.unit):
        return False
    if any(snapshot.wording.holds(f"{name} {figure.text}") for snapshot in known):
        return True
    if re.fullmatch(r"\d+\.0|\d+(?:\.\d+){2,}", figure.text):
        return True
    # Anywhere else a capital may be no sign of a name.
    is_proper = name.isupper() or not (in_title_case or name.islower() or not figure.before[: before.start()].strip())
    counts_something = figure.unit not in STOP_WORDS and figure.unit != "" and "." not in figure.text
    return is_proper and not counts_something and bool(re.fullmatch(r"\d\d?(?:\.\d+)?", figure.text))
