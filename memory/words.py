"""Words, for counting and for search, in scripts with and without spaces."""

import math
import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

CJK = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0002ffff"
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
UNSPACED = CJK + SOUTHEAST_ASIAN
# Indic vowel signs belong to their word, but are not \w.
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0971-\u0dff])"

_CHARACTERS_PER_WORD = ((re.compile(f"[{CJK}]"), 2), (re.compile(f"[{SOUTHEAST_ASIAN}]"), 5))
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_SPACED_WORD = re.compile(rf"[^\W_{UNSPACED}][^\s—–{UNSPACED}]*")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]\S*")  # The same for ASCII, and quicker.
_TOKEN = re.compile(rf"[{UNSPACED}]+|\d+(?:[.,]\d+)+|{LETTER}+")
_ACCENT = re.compile("[\u0300-\u036f]")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_BRITISH_SPELLINGS = (
    (re.compile(r"(lic|def|off|pret)enc(?=e|ing)"), r"\1ens"),
    (re.compile(r"(?<=\w{4})([iy])s(?=(?:e|es|ed|er|ers|ing|ation|ations)$)"), r"\1z"),
    (re.compile(r"(?<=\w{3})our(?=(?:s|ed|ing|al|able|ite)?$)"), "or"),
    (re.compile(r"(?<=\w{2})tre(?=s?$)"), "ter"),
)
_STOP_WORDS = """
    a about after all also am an and any are as at be because been before being between both but by can could did do
    does during each for from had has have having he her here hers him his how i if in into is it its itself just may
    me might more most must my no nor not of on once only or other our out over own s shall she should so some such t
    than that the their them then there these they this those through to too under until up upon us very was we were
    what when where whether which while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_per_thread = threading.local()


def count_words(text: str) -> int:
    """Two Chinese or Japanese characters count as one word, about what they come to in translation."""
    if text.isascii():
        return len(_PLAIN_WORD.findall(text))
    spaced = len(_SPACED_WORD.findall(text))
    return spaced + sum(math.ceil(len(script.findall(text)) / size) for script, size in _CHARACTERS_PER_WORD)


def terms(text: str) -> list[str]:
    """What search compares: stems without stop words, and pairs of characters where words have no spaces."""
    # A long text has few distinct words, and looking one up costs less than reading it again.
    return [term for word in text.split() for term in (_known_terms if len(word) < 30 else _terms)(word)]


def _terms(text: str) -> list[str]:
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        if not token.isascii() and _UNSPACED_RUN.match(token):
            found += _pairs(token)
        elif token not in STOP_WORDS:
            found.append(stem(token))
    return found


_known_terms = lru_cache(maxsize=30_000)(_terms)


def fold(text: str) -> str:
    """Without case, accents, ligatures, soft hyphens or full-width forms."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.replace("\u00ad", "")).casefold()
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The same for "licences" and "licensed": a British brief must find an American source."""
    if word[:1].isdigit():
        return word.replace(",", "")
    for british, american in _BRITISH_SPELLINGS:
        word = british.sub(american, word)
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english", 0)
    return str(_per_thread.stemmer.stemWord(word))


def _pairs(run: str) -> list[str]:
    pairs = [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
    # Hiragana alone is nearly always grammar, as stop words are.
    return [pair for pair in pairs if not _HIRAGANA.fullmatch(pair)]
