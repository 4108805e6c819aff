"""Counts and names in messages, and what a misspelt name may have meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def as_known(word: str, known: Iterable[str]) -> str:
    """The known name that the word spells in another case or with spaces, if there is just one. Otherwise the word."""
    wanted = "-".join(word.lower().split())
    alike = {name for name in known if name.lower() in (wanted, word.strip().lower())}
    return alike.pop() if len(alike) == 1 else word


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names) or 'nothing'}."
