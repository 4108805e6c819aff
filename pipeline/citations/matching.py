"""The offline judge. It cannot read a paraphrase, so it supports only what keeps to its source's words."""

import re
from collections.abc import Iterator, Sequence

from memory.words import count_words, stem, terms
from pipeline.citations.questions import Answer, Excerpt, Question, Reference
from pipeline.citations.wording import Wording, negations, words_of

_SHORTEST_MATCH = 4
_LONGEST_ATTRIBUTION = 10
_UNKNOWN_TERMS_IN_ATTRIBUTION = 3
_NEGATION_REACH = 6
_ARTICLES = ("a", "an", "the")
_REPORTING = (
    r"(?:says?|said|states?|stated|writes?|wrote|notes?|noted|adds?|added|reads?|reports?|reported|explains?|continues"
    r"|puts it|according to)"
)
_REPORTS = re.compile(rf"\b{_REPORTING}\b|[:：]\s*$", re.IGNORECASE)
_DISPUTES = re.compile(r"\b(?:den(?:y|ie[sd])|false\w*|wrong\w*|untrue|myth|refute[sd]?|dispute[sd]?|rejects?)\b", re.I)
_INTRODUCTION = re.compile(rf"according to [^,]+,|.*?\b{_REPORTING}(?: that\b|[:,])|[^:：]*[:：]", re.IGNORECASE)
_OPENING_MARK, _CLOSING_MARK = re.compile('[“"「«]'), re.compile('[”"」»][^”"」»]*$')


def judge_by_wording(questions: Sequence[Question]) -> list[Answer]:
    return [_judge(question) for question in questions]


def _judge(question: Question) -> Answer:
    if not question.excerpts:
        return Answer(
            verdict="opinion", note="Offline, a sentence with no citation, figure or quotation is not assessed."
        )
    for excerpt in question.excerpts:
        if positions := _matching_sentences(question.claim, excerpt):
            numbers = [excerpt.sentences[position].number for position in positions]
            references = tuple(Reference(source=excerpt.source, number=number) for number in numbers)
            return Answer(verdict="supported", sentences=references)
    return Answer(
        verdict="unsupported",
        note="Offline, only a claim that keeps to its source's words can be confirmed.",
        is_unsure=True,
    )


def _matching_sentences(claim: str, excerpt: Excerpt) -> list[int]:
    sentences = [sentence.text for sentence in excerpt.sentences]
    wording = Wording(sentences)
    for attribution, statement, is_quoted in _readings(claim):
        if not _only_attributes(attribution, excerpt):
            continue
        if positions := _verbatim(statement, wording, sentences, is_quoted) or _abridged(statement, sentences):
            return positions
    return []


def _readings(claim: str) -> Iterator[tuple[str, str, bool]]:
    """Ways to divide a claim into who speaks and what is said, and whether that is in quote marks."""
    yield "", claim, False
    if closing := _CLOSING_MARK.search(claim):
        for opening in _OPENING_MARK.finditer(claim, 0, closing.start()):
            yield claim[: opening.start()] + closing[0][1:].strip("."), claim[opening.end() : closing.start()], True
    if introduction := _INTRODUCTION.match(claim):
        yield introduction[0], claim[introduction.end() :], False


def _only_attributes(attribution: str, excerpt: Excerpt) -> bool:
    if not words_of(attribution):
        return True
    name = " ".join([excerpt.publisher, *(sentence.text for sentence in excerpt.sentences if sentence.number == 0)])
    name_words = set(words_of(name))
    rest = [word for word in words_of(attribution) if word not in name_words]
    if negations(rest) or _DISPUTES.search(" ".join(rest)) or count_words(" ".join(rest)) > _LONGEST_ATTRIBUTION:
        return False
    unknown = terms(re.sub(rf"\b{_REPORTING}\b", "", " ".join(rest)))
    return len(unknown) <= _UNKNOWN_TERMS_IN_ATTRIBUTION and bool(_REPORTS.search(attribution) or not unknown)


def _verbatim(statement: str, wording: Wording, sentences: Sequence[str], is_quoted: bool) -> list[int]:
    words = words_of(statement)
    for positions, words_before in wording.occurrences(statement):
        says_enough = is_quoted or len(words) >= _SHORTEST_MATCH or words == words_of(sentences[positions[0]])
        if (
            says_enough
            and not _negates_what_follows(words_before)
            and not _ends_before_a_negation(words, sentences[positions[-1]])
        ):
            return positions
    return []


def _abridged(statement: str, sentences: Sequence[str]) -> list[int]:
    """A sentence that has all the statement's words in the same order, with few others among them."""
    wanted = [stem(word) for word in words_of(statement) if word not in _ARTICLES]
    if len(terms(statement)) < _SHORTEST_MATCH:
        return []
    for position, sentence in enumerate(sentences):
        words = [word for word in words_of(sentence) if word not in _ARTICLES]
        found = _in_order(wanted, [stem(word) for word in words])
        if not found or found[-1] - found[0] >= 1.3 * len(wanted):
            continue
        left_out = [word for at, word in enumerate(words) if at not in found]
        if not negations(left_out) and negations(words) == negations(words_of(statement)):
            return [position]
    return []


def _in_order(wanted: Sequence[str], words: Sequence[str]) -> list[int]:
    remaining = enumerate(words)
    found = [next((at for at, word in remaining if word == target), -1) for target in wanted]
    return [] if -1 in found else found


def _negates_what_follows(words: Sequence[str]) -> bool:
    return negations(words[:1]) + negations(words[-_NEGATION_REACH:]) > 0


def _ends_before_a_negation(words: Sequence[str], sentence: str) -> bool:
    """As "the grant does" would before "not", or a Japanese verb before its ending."""
    tail, spelt = " ".join(words[-3:]), " ".join(words_of(sentence))
    following = spelt.partition(tail)[2].split()
    reach = 1 if tail.isascii() else 3
    return not spelt.endswith(tail) and negations(following[:reach]) > 0
