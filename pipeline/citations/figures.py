"""A figure is a numeral with what surrounds it: a percent sign, a currency, a unit, a hedge."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from pipeline.citations.numerals import SCALES, Numeral, find_numerals
from pipeline.citations.units import convert

Hedge = Literal["", "about", "over", "under"]

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)

_BEFORE_A_SHORT_YEAR = re.compile(rf"(?:(?<!\w)['’]|\d/\d\d?/|\b\d\d?[ -]{MONTH}[ -])$", re.IGNORECASE)
_REACH = 40
_PERCENT = re.compile(r"[ -]?(?:%|per ?cent|pct\b|pp\b|パーセント|割)", re.IGNORECASE)
_UNIT = re.compile(r"(?:st|nd|rd|th)?\+?[ -]?(?:°|degrees )?([^\W\d_]+2?)")
_CURRENCY = r"[$€£¥₹]|(?<![a-z])(?:usd|eur|gbp|jpy|inr)"
_CURRENCIES = {"usd": "$", "dollar": "$", "eur": "€", "euro": "€", "gbp": "£", "jpy": "¥", "yen": "¥", "inr": "₹"}
_HEDGES: dict[Hedge, str] = {
    "over": r"\b(?:over|more than|above|at least|upwards of|exceed\w*)",
    "under": r"\b(?:nearly|almost|under|less than|fewer than|below|up to)",
    "about": r"\b(?:about|around|roughly|approximately|some|circa|close to|estimated)|[~≈約约]",
}
_RANGE = re.compile(r" ?[-–—~〜] ?| (?:to|and|or) ")
_RATIO = re.compile(r"[ -](?:in|out of|of)(?: every)?[ -]")


@dataclass(frozen=True)
class Figure:
    text: str
    before: str
    after: str
    amounts: tuple[float, ...]
    percentages: tuple[float, ...]
    step: float
    is_casual: bool

    @cached_property
    def values(self) -> tuple[float, ...]:
        return self.amounts + self.percentages

    @cached_property
    def is_year(self) -> bool:
        plain = not self.percentages and not self.currency and not self.hedge
        return plain and bool(re.fullmatch(r"1[0-9]\d\d|20\d\d", self.text))

    @cached_property
    def is_decade(self) -> bool:
        return bool(re.fullmatch(r"(?:\d\d)?\d0", self.text) and re.match(r"['’]?s\b", self.after))

    @cached_property
    def unit(self) -> str:
        """The word that follows, whatever it is."""
        if re.fullmatch(r"[\d.,]+m", self.text):
            return "m"
        return match[1].lower() if (match := _UNIT.match(self.after)) else ""

    @cached_property
    def currency(self) -> str:
        if sign := re.search(f"({_CURRENCY}) ?$", self.before.lower()):
            return _CURRENCIES.get(sign[1], sign[1])
        return _CURRENCIES.get(self.unit.removesuffix("s"), "")

    @cached_property
    def hedge(self) -> Hedge:
        before = self.before.lower()
        found = (name for name, words in _HEDGES.items() if re.search(f"(?:{words}) ?(?:us)?[$€£¥₹]?$", before))
        return next(found, "over" if self.after.startswith(("+", "以上")) else "")

    @cached_property
    def as_written(self) -> str:
        sign, percent = re.search(r"[$€£¥₹]$", self.before), _PERCENT.match(self.after)
        return (sign[0] if sign else "") + self.text + (percent[0] if percent else "")

    def is_stated_by(self, other: Figure) -> bool:
        """Whether the source's figure `other` is this one, perhaps before rounding."""
        if not self.values:
            return self.text == other.text
        if self.currency and other.currency and self.currency != other.currency:
            return False
        if convert(1, self.unit, other.unit) not in (None, 1):
            return False
        if self.is_decade:
            start, modulus = float(self.text), 10 ** len(self.text)
            return any(start <= value % modulus < start + 10 for value in other.amounts if value < 2100)
        if other.is_year:
            return other.amounts[0] in self.amounts
        pairs = ((self.amounts, other.amounts), (self.percentages, other.percentages))
        return any(self._rounds(exact, to) for mine, theirs in pairs for to in mine for exact in theirs)

    def agrees_with(self, exact: float) -> bool:
        return any(self._rounds(exact, value) for value in self.values)

    def _rounds(self, exact: float, value: float) -> bool:
        if math.isclose(exact, value):
            return True
        if self.is_year or not 0 < value < math.inf:
            return False
        if not self.hedge:
            return abs(exact - value) <= min(self.step * 0.5001, value * 0.1)
        # "About 300" is good to the nearest hundred.
        step = max([self.step, *(10**power for power in range(1, 13) if value % 10**power == 0)])
        if self.hedge == "about":
            return abs(exact - value) <= min(step * 0.5001, value * 0.15)
        return 0 < (exact - value if self.hedge == "over" else value - exact) < min(step, value * 0.25)


@lru_cache(maxsize=4096)
def find_figures(text: str) -> tuple[Figure, ...]:
    """Every number in a sentence, those in names too."""
    text = unicodedata.normalize("NFKC", text)
    numerals = list(find_numerals(text))
    figures = [_in_context(numeral, text) for numeral in numerals]
    for at in range(1, len(figures)):
        between = text[numerals[at - 1].end : numerals[at].start]
        figures[at - 1 : at + 1] = _read_together(figures[at - 1], between, figures[at])
    return tuple(figures)


def stated_figures(text: str) -> list[Figure]:
    """Also the parts of "10.11.2018" and "May 5 200", which may be several numbers."""
    figures = find_figures(text)
    compound = [figure.text for figure in figures if re.fullmatch(r"\d+(?:(?:\.\d+){2}|(?: \d+)+)", figure.text)]
    return [*figures, *(part for text in compound for part in find_figures(re.sub("[. ]", "; ", text)))]


def _in_context(numeral: Numeral, text: str) -> Figure:
    written = text[numeral.start : numeral.end]
    before, after = text[max(numeral.start - _REACH, 0) : numeral.start], text[numeral.end : numeral.end + _REACH]
    values, percent = numeral.values, _PERCENT.match(after)
    if percent and percent[0].endswith("割"):
        values = tuple(10 * value for value in values)
    if re.fullmatch(r"\d\d", written) and _BEFORE_A_SHORT_YEAR.search(before):
        values += (1900 + values[0], 2000 + values[0])
    if percent or numeral.is_share:
        return Figure(written, before, after, (), values, numeral.step, numeral.is_casual and not percent)
    multiplies = re.match(r"-?fold| times (?:as|more|less|\w+er)\b| (?:dollars|euros)\b|倍", after)
    return Figure(written, before, after, values, (), numeral.step, numeral.is_casual and not multiplies)


def _read_together(first: Figure, between: str, second: Figure) -> tuple[Figure, Figure]:
    """In "2018–19", "5 to 10 million" and "one in five", each number says something about the other."""
    if not first.amounts or not second.values:
        return first, second
    low = first.amounts[0]
    if first.is_year:
        if between in ("-", "–", "/") and re.fullmatch(r"\d\d", second.text) and second.amounts:
            second = replace(second, amounts=(*second.amounts, low // 100 * 100 + second.amounts[0]))
    elif _RATIO.fullmatch(between) and second.amounts and low < second.amounts[0] and not second.is_year:
        is_casual = between == " of " and first.is_casual
        share = () if between == " of " else (100 * low / second.amounts[0],)
        first = replace(first, percentages=share, is_casual=is_casual)
        second = replace(second, percentages=share, is_casual=is_casual and second.is_casual)
    elif _RANGE.fullmatch(between):
        scale = SCALES.get(re.sub(r".*[\d -]", "", second.text).lower(), 1)
        amounts = first.amounts if scale == 1 else (*first.amounts, low * scale)
        first = replace(first, amounts=amounts, percentages=first.amounts if second.percentages else ())
    return first, second
