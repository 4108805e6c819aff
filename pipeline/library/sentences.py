"""Where sentences and quotations begin and end. Every scan is linear, since a source can be megabytes long."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from memory.words import STOP_WORDS, count_words

Span = tuple[int, int]

_LONGEST_QUOTATION = 400
_LONGEST_SENTENCE = 1500

# It begins with one set of characters, which the engine can skip ahead to.
_STOP = re.compile(
    r"""[。！？｡.!?…।؟]
        (?: (?<=[。！？｡])[。！？｡]*[」』）”’)]*
          | (?<![.!?…।؟]{2})[.!?…।؟]*+["'”’»“)\]*_]*+(?:\[\d{1,3}\])*+(?=\s))""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"(?<![\w.'’-])[\w.]+$")
_NEXT_WORD = re.compile(r"""\s*["'“‘«„(\[*_]*(\w+|\S)""")
_NUMBERING = re.compile(r"[\W_]*(?:(?:Section|Article|Chapter|Step) )?(?:\d{1,3}(?:\.\d+)*|[A-Za-z]|[IVX]+|[ivx]+)")
_NUMBERED_HEADING = re.compile(r"\d{1,3}(?:\.\d+)*\.? [^.]+\.?")
_INITIALS = re.compile(r"[^\W\d_]|(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
_NEVER_LAST = re.compile(
    r"Mrs?|Ms|Messrs|Dr|Prof|Rev|Hon|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Mt|Mme|vs?|[Cc]f|[Ee]\.g|[Ii]\.e|viz|z\.B|bzw"
)
_BEFORE_A_NUMBER = re.compile(
    r"nos?|nr|figs?|eqs?|vols?|pp?|ch|secs?|arts?|paras?|ca?|approx|est|ver|"
    r"jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
    re.IGNORECASE,
)
_SOMETIMES_LAST = re.compile(r"Inc|Ltd|Co|Corp|Bros|Jr|Sr|St|Ave|Dept|Univ|Cir|Supp|Ct|Fed|etc|al|eds?")
_OPENERS = STOP_WORDS | {"however", "yet", "still", "many", "although", "meanwhile", "later", "today", "since", "one"}

_QUOTE_MARK = re.compile("[\"'“”‘’„«»「」『』]")
_CLOSED_BY = {'"': '"”', "“": '”"', "„": "“”", "«": "»", "「": "」", "『": "』", "‘": "’'", "'": "'’"}
_DEEPEST_NESTING = 4


def split_sentences(text: str) -> list[str]:
    """The sentences, verbatim. A line break always ends one, as a source has one paragraph to a line."""
    return [line[start:end] for line in text.splitlines() for start, end in bounded_spans(line)]


def bounded_spans(paragraph: str) -> list[Span]:
    """Sentence spans that are fit to be passages: long quotations are divided, and so is text with no full stops."""
    spans = sentence_spans(paragraph, longest_quotation=_LONGEST_QUOTATION)
    return [piece for span in spans for piece in _cut_run_on(paragraph, *span)]


def sentence_spans(paragraph: str, *, longest_quotation: int) -> list[Span]:
    """A quotation of up to `longest_quotation` characters stays within one sentence."""
    quotations = [(start, end) for start, end in quotation_spans(paragraph) if end - start <= longest_quotation]
    spans, start = [], 0
    for stop in _STOP.finditer(paragraph):
        if not is_inside(quotations, stop.end()) and _ends_sentence(paragraph, start, stop):
            spans.append(_trimmed(paragraph, start, stop.end()))
            start = stop.end()
    spans.append(_trimmed(paragraph, start, len(paragraph)))
    return [(start, end) for start, end in spans if start < end]


def quotation_spans(text: str) -> list[Span]:
    """The outermost quotations with their marks, in order. A mark that is never closed quotes nothing."""
    spans: list[Span] = []
    opened: list[int] = []
    for position in (mark.start() for mark in _QUOTE_MARK.finditer(text)):
        partners = [start for start in opened if _closes(text, start, position)]
        if partners:
            del opened[opened.index(partners[-1]) :]
            del spans[bisect_left(spans, (partners[-1], 0)) :]
            spans.append((partners[-1], position + 1))
        elif _opens(text, position):
            opened = [*opened, position][-_DEEPEST_NESTING:]
    return spans


def is_inside(spans: list[Span], position: int) -> bool:
    following = bisect_left(spans, (position, 0))
    return following > 0 and position < spans[following - 1][1]


def is_heading(line: str) -> bool:
    """A guess from the line's shape, since plain text does not mark its headings."""
    line = line.strip()
    if len(line) > 120 or count_words(line) > 12:
        return False
    unfinished = not line.rstrip("\"'”’」)").endswith(tuple(".!?;,。！？"))
    return unfinished or line.startswith("#") or bool(_NUMBERED_HEADING.fullmatch(line))


def _opens(text: str, position: int) -> bool:
    mark, before, after = text[position], text[position - 1 : position], text[position + 1 : position + 2]
    if mark in "'‘":
        return not before.isalnum() and after.isalpha()
    if mark == '"':
        return not (before.isascii() and before.isalnum()) and bool(after.strip())
    return mark in _CLOSED_BY


def _closes(text: str, start: int, position: int) -> bool:
    mark, before, after = text[position], text[position - 1], text[position + 1 : position + 2]
    if mark not in _CLOSED_BY[text[start]]:
        return False
    if mark in "\"'’":
        return not (before.isspace() or before in "(“" or (after.isascii() and after.isalnum()))
    return True


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, stop.end())
    if following is None:
        return True
    if stop[0][0] in "。！？｡":
        return not (stop[0][-1] in "」』）" and following[1][0] in "とっをがはのにも")
    if following[1].islower() or following[1] in ",;:.":
        return False
    if stop[0] != ".":
        return True
    if stop.start() - start < 24 and _NUMBERING.fullmatch(text, start, stop.start()):
        return False
    word = _LAST_WORD.search(text, max(start, stop.start() - 12), stop.start())
    return word is None or not _is_abbreviation(word[0], following[1], text[following.end() : following.end() + 1])


def _is_abbreviation(word: str, next_word: str, after_next: str) -> bool:
    if _NEVER_LAST.fullmatch(word) or (next_word[0].isdigit() and _BEFORE_A_NUMBER.fullmatch(word)):
        return True
    if _INITIALS.fullmatch(word) or _SOMETIMES_LAST.fullmatch(word):
        return next_word.lower() not in _OPENERS or (len(next_word) == 1 and after_next == ".")
    return False


def _cut_run_on(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST_SENTENCE:
        low, high = start + _LONGEST_SENTENCE // 4, start + _LONGEST_SENTENCE // 2
        cut = next(filter(None, (text.rfind(gap, low, high) + 1 for gap in ("; ", ", ", "、", "，", " "))), high)
        if text[start:cut].strip():
            yield _trimmed(text, start, cut)
        start = cut
    yield _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
