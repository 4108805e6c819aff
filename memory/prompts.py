"""Memory as it stands in a system prompt."""

import re
from collections.abc import Iterable, Iterator

from memory.recollection import CellarEntry, Recollection, VoiceRules

_CELLAR_PREFACE = (
    "What the desk remembers from earlier work. Follow the preferences and patterns where they apply, and use the "
    "glossary's terms; the brief and the editor's notes outrank them. Facts are background: never cite them, and "
    "trust a source that says otherwise."
)
_IDENTITY_PREFACE = (
    "The text goes out under this author's name. Write in their voice when you write for readers, and hold the text "
    "to it when you review. The author's own notes outrank the house's, and the brief and the editor's notes outrank "
    "both. Samples show manner only: take no facts or sentences from them."
)
_OPENS = re.compile("[<＜﹤]")
_MARKER = re.compile(r"[<＜﹤](?=[\W_]{0,20}(?:cellar|author_note))", re.IGNORECASE)


def cellar_block(entries: Iterable[CellarEntry]) -> str:
    lines = [cellar_line(entry.kind, entry.text) for entry in entries]
    return "\n".join(["<<CELLAR>>", _CELLAR_PREFACE, *lines, "<</CELLAR>>"]) if lines else ""


def cellar_line(kind: str, text: str) -> str:
    """One line with no opening angle bracket, so it can be neither a marker nor a second entry."""
    return f"- [{kind}] {_OPENS.sub('&lt;', ' '.join(text.split()))}"


def identity_section(recollection: Recollection) -> str:
    notes = [
        f"### {_inert(note.title)}\n\n<author_note>\n{_inert(note.text)}\n</author_note>"
        for note in recollection.identity
    ]
    parts = [_IDENTITY_PREFACE, *notes] if notes else []
    if rules := "\n".join(f"- {_inert(rule)}" for rule in _described(recollection.voice)):
        parts.append(
            f"### Rules that code checks\n\nThey hold for the article, outside quotations and code.\n\n{rules}"
        )
    return "\n\n".join(["## The author's voice", *parts]) if parts else ""


def _described(rules: VoiceRules) -> Iterator[str]:
    if rules.banned_phrases:
        phrases = ", ".join(f'"{phrase}"' for phrase in rules.banned_phrases)
        yield f"Never write {phrases}.{' A * stands for any ending.' if '*' in phrases else ''}"
    for wrong, right in rules.replacements:
        yield f'Write "{right}", not "{wrong}".'
    if rules.longest_sentence:
        yield f"No sentence has more than {rules.longest_sentence} words."


def _inert(text: str) -> str:
    return _MARKER.sub("&lt;", text)
