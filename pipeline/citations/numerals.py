"""Numbers as they are spelt: in digits, in English words, as fractions and in Chinese characters."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Numeral(NamedTuple):
    start: int
    end: int
    values: tuple[float, ...]  # "1.500" has two.
    step: float = 1  # The worth of the last digit written.
    is_casual: bool = False  # "two reasons" and "the other half" are ordinary words more often than figures.
    is_share: bool = False  # The values are percentages.


_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth "
    "eightieth ninetieth"
)
_WORDS = {
    word: value
    for words in (_CARDINALS, _ORDINALS)
    for word, value in zip(words.split(), [*range(20), *range(20, 100, 10)], strict=True)
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9}
SCALES |= {"trillion": 1e12, "k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1e3, "万": 1e4, "萬": 1e4, "億": 1e8, "亿": 1e8, "兆": 1e12}
_HAN_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")


def _any_word(low: int, high: int) -> str:
    return "|".join(sorted((word for word, value in _WORDS.items() if low <= value <= high), key=len, reverse=True))


_SMALL = rf"(?:(?:{_any_word(20, 90)})(?:[- ](?!second)(?:{_any_word(1, 9)})\b)?|{_any_word(0, 19)})(?:\b|(?=fold))"
_HUNDREDS = rf"(?:(?:{_SMALL}|a)[- ]hundred\b(?: (?:and )?{_SMALL}(?! hundred))?|{_SMALL})"
_DIGITS = r"""(?P<digits>\d{1,3}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ ]\d{3})+)(?:\.\d+)?(?!\d)
      | \d+,\d\d?(?![\d,]) | \d+(?:\.\d+)* | (?<![\w.])\.\d+)
    (?:[ -]?(?P<scale>hundred|thousand|lakh|crore|[mb]illion|trillion|[mbt]n)s?\b|(?P<letter>[kmb])\b)?"""
_IN_DIGITS = re.compile(rf"(?=[\d.]){_DIGITS}", re.VERBOSE | re.IGNORECASE)
_NUMERAL = re.compile(
    rf"""(?P<han>(?:百分之)[〇零一二两三四五六七八九十百]+
          | \d{{1,9}}(?:[.,]\d+)?[百千万萬億亿兆]+(?:\d{{1,4}}[百千万萬億亿]*){{0,3}}
          | [一二两三四五六七八九十百千][〇零一二两三四五六七八九十百千万萬億亿兆]{{0,20}}
            (?=[年人件円元倍名社个家%割]|パーセント|ドル|美元))
      | {_DIGITS}
      | \b(?P<above>a|{_any_word(1, 9)})[- ](?P<below>quarter|{_any_word(3, 10)})(?<=th|rd|er)s?\b
    """
    + "|(?-x:"
    + rf"\b(?P<words>(?:{_HUNDREDS}|(?:half )?a(?= (?:dozen|thousand|[mb]illion|trillion)\b))(?: and a half)?"
    + rf"(?:[- ](?:dozen|[mb]illion|trillion)\b|[- ]thousand\b(?: (?:and )?{_HUNDREDS}(?! thousand))?)?)"
    + r"|\b(?P<half>half)\b)",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER_WORDS = {word + plural for word in (*_WORDS, *SCALES, "half", "quarter") for plural in ("", "s")}
_HAN = re.compile("[\u3007-\u9fff]")
_GROUPED_BY_DOTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")


def find_numerals(text: str) -> Iterator[Numeral]:
    for match in (_NUMERAL if _may_spell_one_out(text) else _IN_DIGITS).finditer(text):
        if match["digits"]:
            yield _from_digits(match)
        elif match["han"]:
            yield _from_han(match)
        elif match["words"]:
            yield _from_words(match)
        else:
            yield _from_fraction(match)


def _may_spell_one_out(text: str) -> bool:
    """Most sentences do not, and the whole pattern is slow to find that out."""
    lowered = text.casefold()
    return "fold" in lowered or not _NUMBER_WORDS.isdisjoint(re.findall("[a-z]+", lowered)) or bool(_HAN.search(text))


def _from_digits(match: re.Match[str]) -> Numeral:
    digits = re.sub(r",(?=\d\d?$)", ".", match["digits"]).replace(",", "")
    joined = digits.replace(" ", "")
    values = [float(joined)] if joined.count(".") < 2 else []
    if _GROUPED_BY_DOTS.fullmatch(digits):
        values.append(float(digits.replace(".", "")))
    scale = SCALES.get((match["scale"] or match["letter"] or "").lower(), 1)
    scaled = [value * scale for value in values]
    step = scale * 0.1 ** len(joined.partition(".")[2]) if joined.count(".") < 2 else scale
    # "5m" is also five metres.
    return Numeral(*match.span(), tuple(scaled + values if match["letter"] == "m" else scaled), step)


def _from_words(match: re.Match[str]) -> Numeral:
    total, group, step = 0.0, 0.0, 1.0
    for word in re.findall(r"\w+", match[0].lower()):
        if word in ("hundred", "dozen"):
            group, step = (group or 1) * SCALES[word], SCALES[word]
        elif word in SCALES:
            total, group, step = total + (group or 1) * SCALES[word], 0, SCALES[word]
        elif word in _WORDS or word == "half":
            group, step = group + _WORDS.get(word, 0.5), 1
    value = total + group
    return Numeral(*match.span(), (value,), step, is_casual=value <= 10 or match[0].lower() == "a dozen")


def _from_fraction(match: re.Match[str]) -> Numeral:
    above = _WORDS.get((match["above"] or "").lower(), 1)
    below = _WORDS.get(match["below"].lower(), 4) if match["below"] else 2
    before, after = match.string[max(match.start() - 12, 0) : match.start()], match.string[match.end() :][:12]
    if match["half"]:
        measured = re.search(r"(?:nearly|almost|over|than|about|roughly) $", before, re.I) or after.startswith(
            " of all"
        )
    else:
        measured = re.match(r" of (?!an? )", after) or (before.endswith(" by ") and not re.match(r"[ -]part", after))
    return Numeral(*match.span(), (100 * above / below,), 5, is_casual=not measured, is_share=True)


def _from_han(match: re.Match[str]) -> Numeral:
    written = match[0].removeprefix("百分之").replace(",", "").translate(_HAN_DIGITS)
    total, group, number, step = 0.0, 0.0, 0.0, 1.0
    for part in re.findall(r"[\d.]+|.", written):
        scale = _HAN_SCALES.get(part)
        if scale is None:
            number, step = float(part), 0.1 ** len(part.partition(".")[2])
        elif scale < 1e4:
            group, number, step = group + (number or 1) * scale, 0, step * scale
        else:
            total, group, number, step = total + (group + number or 1) * scale, 0, 0, step * scale
    value, is_share = total + group + number, match[0].startswith("百分之")
    return Numeral(*match.span(), (value,), step, is_casual=value <= 10 and not is_share, is_share=is_share)
