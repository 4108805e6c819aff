"""Collects what cannot run and what will be ignored, so that the author hears of it all at once."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import PurePath

from pipeline.flows.topology.tree import Entry
from pipeline.flows.validation import Problem
from pipeline.wording import suggestion


class Report:
    def __init__(self) -> None:
        self.refusals: set[Problem] = set()
        self.is_shapeless = False  # A part of the graph is missing, so what follows from its shape would mislead.
        self._notices: set[Problem] = set()

    def refuse(self, line: int, message: str, *, spoils_shape: bool = False) -> None:
        self.refusals.add((line, message))
        self.is_shapeless |= spoils_shape

    def notice(self, line: int, message: str) -> None:
        self._notices.add((line, message))

    def notices(self, origin: str) -> tuple[str, ...]:
        """They travel with the flow, so they name no folder of this machine."""
        return tuple(f"{PurePath(origin).name}:{line}: {message}" for line, message in sorted(self._notices))

    def sift(
        self,
        block: Entry,
        honoured: Collection[str],
        ignored: Mapping[str, str] = {},
        refused: Mapping[str, str] = {},
        *,
        repeatable: Collection[str] = (),
        strict: bool = False,
    ) -> None:
        """Accounts for every entry of a block. `ignored` gives the reason for each key, and `refused` the mend."""
        seen: set[str] = set()
        for entry in block.entries:
            if entry.key in refused:
                self.refuse(entry.line, f"Pensieve cannot run '{entry.key}'. {refused[entry.key]}")
            elif entry.key in ignored:
                self.notice(entry.line, f"'{entry.key}' is ignored: {ignored[entry.key]}.")
            elif entry.key not in honoured and strict:
                self.refuse(entry.line, f"There is no setting '{entry.key}'. {suggestion(entry.key, honoured)}")
            elif entry.key not in honoured:
                close = get_close_matches(entry.key, [*honoured, *ignored, *refused], n=1, cutoff=0.7)
                hint = f" Did you mean '{close[0]}'?" if close else ""
                self.notice(entry.line, f"'{entry.key}' means nothing here, and is ignored.{hint}")
            elif entry.key in seen and entry.key not in repeatable:
                self.refuse(entry.line, f"'{entry.key}' is given twice. Keep one.")
            seen.add(entry.key)

    def choice(self, entry: Entry, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        word = entry.text.lower() or choices[0]
        if word in choices:
            return word
        self.refuse(entry.line, f"Pensieve cannot run '{entry.key}: {entry.text}'. {suggestion(word, choices)}")
        return choices[0]

    def count(self, entry: Entry, *, default: int, least: int = 0, most: int) -> int:
        if entry.text.isdecimal() and len(entry.text) < 9 and least <= int(entry.text) <= most:
            return int(entry.text)
        if entry.values:
            self.refuse(
                entry.line, f"'{entry.key}' cannot be {entry.text}. Give a whole number from {least} to {most}."
            )
        return default
