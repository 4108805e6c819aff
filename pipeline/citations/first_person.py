"""Where an author speaks for themselves, in an article of which nothing else is known."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from memory.words import STOP_WORDS
from pipeline.citations.claims import Claim
from pipeline.citations.figures import MONTH
from pipeline.library.sentences import is_inside, quotation_spans

_FIRST_PERSON = re.compile(r"\b(?:I(?=['’]| [a-z\d])|[Ww]e|[Mm]y|[Oo]ur|me|myself|ours)\b|私|僕|我们|我的|弊社|当社")
_TAKES_A_NUMERAL = re.compile(
    r"\b(?:War|Part|Phase|Type|Title|Class|Stage|Division|Volume|Elizabeth|(?:King|Queen|Pope|Emperor|of|by|under) "
    r"[A-Z]\w+) $"
)
# "I think that 40% of adults smoke" and "our planet has warmed" are about the world.
_NOT_FROM_EXPERIENCE = re.compile(
    r"(?:I|we)(?:['’]\w+)?(?: \w+ly| all| also| now| do| have| had| am| are| was| can| would| just| once| still)* "
    r"(?:think|thought|believe|suspect|guess|know|knew|known|read|hear|heard|learn(?:ed|t)?|gather|understand|recall"
    r"|remember|told|sure|argue|note|see that|saw that)\b"
    r"|(?:my|our) (?:view|opinion|mind|knowledge|understanding|planet|world|country|nation|society|economy|species"
    r"|oceans?|climate|galaxy|brains?|bodies|century|government)\b|me,",
    re.IGNORECASE,
)
_OF_THE_WORLD = re.compile(
    r"(?:\b(?:according to|stud(?:y|ies)|research(?:ers)?|surveys?|polls?|scientists|experts|analysts|economists|census"
    r"|world(?:wide)?|global(?:ly)?|nation(?:al|ally|wide)?|countr(?:y|ies)|industry|population|adults|households)"
    r"|(?:%|per ?cent|[mb]illion) (?:of )?(?:all )?(?:people|companies|firms|workers|developers|startups))\b",
    re.IGNORECASE,
)
_ON_ANOTHERS_WORD = re.compile(r"according to (?!my|our)", re.IGNORECASE)
_SUPPOSES = re.compile(r"(?:Suppose|Imagine|Say|Assume|Let['’]s|If you|Picture|Try|Give yourself|Start with)\b")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+")
# A sentence's first word has a capital anyway. "Latency dropped" is a measure; "Germany installed" is somebody.
_ACTS = re.compile(
    r"['’]s | (?!(?:dropp|climb|jump|doubl|tripl|halv|increas|decreas|improv|stay|peak|reach|averag|last)ed)"
    r"(?:[a-z]+ed|ha[sd]|sold|spent|built|made|paid|employs|produces)\b"
)
_WORDS_OF_A_SUBJECT = 4
_CALENDAR = re.compile(rf"{MONTH}|\w+day", re.IGNORECASE)


def own_statements(pieces: Sequence[Claim]) -> list[Claim]:
    """What they did, had or suppose, and the sentences, lists and tables that go on about it."""
    told = [piece for piece in pieces if piece.place == "prose" and _is_from_experience(piece.checkable)]
    ordinary = {word for piece in pieces for word in re.findall(r"\b[a-z]+\b", piece.checkable)}
    familiar = ordinary | {name.lower() for piece in told for name in _CAPITALISED.findall(piece.checkable)}
    return list(_with_what_follows(pieces, set(told), familiar))


def _with_what_follows(pieces: Sequence[Claim], told: set[Claim], familiar: set[str]) -> Iterator[Claim]:
    is_introduced = False
    for _, group in groupby(pieces, lambda piece: piece.context):
        paragraph = list(group)
        goes_on = is_introduced = is_introduced and paragraph[0].is_item
        for piece in paragraph:
            if piece.place == "prose":
                is_plain = not piece.has_citation and not _turns_to_the_world(piece, familiar)
                goes_on = piece in told or (goes_on and is_plain)
                yield from [piece] * goes_on
        if not is_introduced:
            is_introduced = goes_on


def _is_from_experience(text: str) -> bool:
    if _SUPPOSES.match(text):
        return not _OF_THE_WORLD.search(text)
    quotations = quotation_spans(text)
    pronouns = [
        found.start()
        for found in _FIRST_PERSON.finditer(text)
        if not is_inside(quotations, found.start() + 1) and not _is_part_of_a_name(text, found)
    ]
    if not pronouns or _NOT_FROM_EXPERIENCE.match(text, pronouns[0]) or _ON_ANOTHERS_WORD.search(text):
        return False
    return not _OF_THE_WORLD.search(text[: pronouns[0]])


def _is_part_of_a_name(text: str, pronoun: re.Match[str]) -> bool:
    """As in "World War I ended" and "the film My Fair Lady"."""
    before = text[: pronoun.start()]
    if pronoun[0] == "I":
        return bool(_TAKES_A_NUMERAL.search(before))
    return pronoun[0].istitle() and bool(re.search(r"\w,? $", before))


def _turns_to_the_world(piece: Claim, familiar: set[str]) -> bool:
    """It is about somebody or something that the author has not spoken of."""
    text = piece.checkable
    if _OF_THE_WORLD.search(text):
        return True
    subject = " ".join(text.split()[:_WORDS_OF_A_SUBJECT])
    names = [name[0] for name in _CAPITALISED.finditer(subject) if name.start() or _ACTS.match(text, name.end())]
    strange = [name for name in map(str.lower, names) if name not in familiar and name not in STOP_WORDS]
    return not piece.is_item and not all(map(_CALENDAR.fullmatch, strange))
