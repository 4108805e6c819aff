"""Checks a text against the rules of the style guide. Other people's words and code are exempt."""

import re
from collections.abc import Iterator
from functools import lru_cache

from markdown_it import MarkdownIt

from memory.recollection import Value, VoiceRules
from memory.words import LETTER, count_words

_EXEMPT = re.compile(
    r"""(?<!`)(`{1,3})(?!`).{1,2000}?(?<!`)\1(?!`)
      | (?<![A-Za-z0-9])"(?=\S)[^"]{1,2000}" | “[^“”]{1,2000}” | „[^„“”]{1,2000}[“”] | «[^«»]{1,2000}»
      | 「[^「」]{1,2000}」 | 『[^『』]{1,2000}』
      | (?<!\w)['‘](?=\w)(?:[^'‘’]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)
      | (?<=\])\([^()\s]{0,2000}(?:\ "[^"]{0,300}")?\) | https?://\S+ | \[(?:\^[^\]\s]{1,50}|S?\d[S\d,;\ ]{0,50})\]""",
    re.VERBOSE | re.DOTALL,
)
# Unlike the audit's splitter, which keeps a claim whole when in doubt, this one divides: taking an abbreviation for
# a sentence's end can only make a sentence seem shorter, and so never costs a revision.
_SENTENCE = re.compile(r"[^\s.!?。！？।؟\0](?:[^.!?。！？।؟\0]|[.!?](?=\w)|\0++(?!\s+[A-Z]))*")
_FOOTNOTE = re.compile(r"\[\^[^\]]+\]:")


class Breach(Value):
    line: int
    words: str
    rule: str


def breaches(markdown: str, rules: VoiceRules) -> list[Breach]:
    if rules.longest_sentence is None and not any(_phrases(markdown, rules)):
        return []  # Most texts have none, and finding that out takes no parsing.
    found = []
    for first_line, text in _own_prose(markdown):
        # Blanks of the same length keep every position, and no phrase can reach across them.
        masked = _EXEMPT.sub(lambda exempt: "\0" * len(exempt[0]), text)
        for start, end, rule in sorted([*_phrases(masked, rules), *_long_sentences(masked, rules.longest_sentence)]):
            line = first_line + text.count("\n", 0, start)
            found.append(Breach(line=line, words=" ".join(text[start:end].split()), rule=rule))
    return found


def _own_prose(markdown: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, heading and cell outside block quotes and footnotes, with its first line."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    depth = 0
    for token in parser.parse(markdown.removeprefix("\ufeff")):
        depth += token.nesting if token.tag == "blockquote" else 0
        if token.type == "inline" and token.map and not depth and not _FOOTNOTE.match(token.content):
            yield token.map[0] + 1, token.content


def _phrases(text: str, rules: VoiceRules) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    for wrong, right in (*((phrase, "") for phrase in rules.banned_phrases), *rules.replacements):
        if _longest_word(wrong) not in lowered:
            continue
        for match in _pattern(wrong, exact_case=wrong.lower() == right.lower()).finditer(text):
            if not right:
                yield *match.span(), f'Do not write "{" ".join(match[0].split())}". Cut it, or say the thing plainly.'
            elif not _is_part_of(right, text, match):
                yield *match.span(), f'Write "{right}", not "{" ".join(match[0].split())}".'


def _is_part_of(right: str, text: str, match: re.Match[str]) -> bool:
    """The rule 'Use "Acme Corp", not "Acme"' must not object to its own remedy."""
    offset = right.lower().find(match[0].lower())
    if offset < 0 or len(right) == len(match[0]):
        return False
    return " ".join(text[max(match.start() - offset, 0) :][: len(right)].lower().split()) == right.lower()


@lru_cache(maxsize=5000)
def _longest_word(phrase: str) -> str:
    """Any match holds it, and looking for it is far quicker than compiling the pattern."""
    return max(re.split(r"[-'’* ]", phrase.lower()), key=len)


@lru_cache(maxsize=5000)
def _pattern(phrase: str, *, exact_case: bool) -> re.Pattern[str]:
    phrase = re.sub(r"\*+", "*", phrase).lstrip("* ")
    loose = {" ": r"[\s*_]+", "-": r"[-‐‑]", "'": "['’]", "’": "['’]", "*": f"{LETTER}*"}
    body = "".join(loose.get(character) or re.escape(character) for character in phrase)
    before = f"(?<!{LETTER})" if re.match(LETTER, phrase) else ""
    after = f"(?!{LETTER})" if re.match(LETTER, phrase[-1:]) else ""
    return re.compile(before + body + after, 0 if exact_case else re.IGNORECASE)


def _long_sentences(text: str, longest: int | None) -> Iterator[tuple[int, int, str]]:
    if longest is None:
        return
    for sentence in _SENTENCE.finditer(text):
        if (words := count_words(sentence[0])) > longest:
            yield (
                *sentence.span(),
                f"This sentence has {words} words. Divide or cut it, so that none has over {longest}.",
            )
