"""Which quoted words are somebody's words, and which are only a term or a title."""

import re

from memory.words import STOP_WORDS, count_words
from pipeline.citations.claims import Claim
from pipeline.library.sentences import quotation_spans

_LONGEST_TERM = 3
_LONGEST_NICKNAME = 6
_LONGEST_TITLE = 14
_REPORTED = re.compile(
    r"\b(?:said|says|wrote|writes|told \w+|stated|(?<!so-)(?<!so )called (?:it|them|this|the \w+)|described .{1,30} as)"
    r"(?: that| it (?:is|was))?(?: an?| the)?[:,]? $"
)
_REPORTED_AFTER = re.compile(r",? (?:\w+ ){0,2}(?:said|wrote)\b")


def quotations_in(claim: Claim) -> list[str]:
    """The words that must stand in a source exactly."""
    spans = quotation_spans(claim.checkable)
    if claim.place == "block quote" and 2 * sum(end - start for start, end in spans) < len(claim.text):
        return [claim.text]
    return [
        claim.text[start + 1 : end - 1]
        for start, end in spans
        if claim.place == "block quote" or _is_speech(claim.checkable, start, end)
    ]


def _is_speech(text: str, start: int, end: int) -> bool:
    quoted = text[start + 1 : end - 1]
    length = count_words(quoted)
    if length and (_REPORTED.search(text[:start]) or _REPORTED_AFTER.match(text, end)):
        return True
    if length <= _LONGEST_NICKNAME and _is_nobodys(text[:start], quoted, text[end:]):
        return False
    # Japanese brackets also mark names and terms, and those run longer.
    longest_term = 2 * _LONGEST_TERM if text[start] in "「『" else _LONGEST_TERM
    return length > longest_term and not (length <= _LONGEST_TITLE and _is_title(quoted))


def _is_nobodys(before: str, quoted: str, after: str) -> bool:
    """A nickname, as in `a “you sue, you lose” rule`, or a question put to the reader."""
    if quoted.endswith("?"):
        return bool(re.search(r"\b(?:ask|question)\b[\w ]{0,20}[:,]? $", before, re.IGNORECASE))
    noun = re.match(r" ([a-z]+)", after)
    return bool(noun and noun[1] not in STOP_WORDS and re.search(r"\b(?:an?|so-called) $", before, re.IGNORECASE))


def _is_title(text: str) -> bool:
    words = [word for word in re.findall(r"(?<![\w'’-])[^\W\d_]{3,}", text) if word.lower() not in STOP_WORDS]
    return len(words) > 1 and all(word[0].isupper() for word in words) and not text.isupper()
