"""What was really retrieved, made ready for checking claims against."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from memory.ranking import Index
from memory.words import count_words, terms
from pipeline.citations.addresses import comparable, find_addresses
from pipeline.citations.figures import MONTH
from pipeline.citations.wording import Wording
from pipeline.heap import cached_while_busy
from pipeline.library.sentences import split_sentences

_PART_NUMBER = re.compile(
    r"(?:^[^\w\n]{0,8}|(?:section|article|clause|paragraph|chapter|version|annex|appendix|recital|rule|table|figure"
    r"|part|§|(?<=[A-Z])v|\bv)s?[ .]?)(\d+(?:\.\d+)*)",
    re.IGNORECASE | re.MULTILINE,
)
_DATE = re.compile(
    rf"\b{MONTH}\b.{{0,8}}\b\d{{4}}\b|\b\d{{4}}[-/年]\d\d?[-/月]\d|\b\d\d?[/.]\d\d?[/.]\d\d", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class SourceText:
    """`text` is all that was visible, one paragraph to a line. `main_text`, if given, leaves out menus and comments."""

    id: str
    title: str
    text: str
    digest: str
    main_text: str = ""
    url: str = ""
    aliases: tuple[str, ...] = ()
    publisher: str = ""
    published: str = ""
    has_known_id: bool = True  # False for a page fetched during the audit: the writer cannot have meant its id.

    @cached_property
    def snapshot(self) -> NumberedText:
        """Held here too, since one audit may have more sources than the cache has room for."""
        return _snapshot(self.title, self.text, self.main_text)


class NumberedText:
    """A text as numbered sentences; number 0 is its title."""

    def __init__(self, title: str, text: str, main_text: str = "") -> None:
        self.sentences = [" ".join(title.split()), *split_sentences(text)]
        self._main_text = main_text if main_text != text else ""

    @cached_property
    def index(self) -> Index:
        return Index(map(terms, self.sentences))

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.sentences)

    @cached_property
    def lengths(self) -> list[int]:
        """Of each sentence, in words."""
        return list(map(count_words, self.sentences))

    @cached_property
    def datelines(self) -> list[int]:
        """The first two short sentences near the top that give a date."""
        opening = enumerate(self.sentences[:100])
        return [number for number, text in opening if self.lengths[number] <= 15 and _DATE.search(text)][:2]

    def read_ahead(self) -> None:
        _ = self.index, self.wording, self.datelines, self._main_wording

    def mentions(self, address: str) -> bool:
        """Whether a web or mail address stands in the text, whole."""
        if address.startswith("mailto:"):
            return self.wording.holds(address.removeprefix("mailto:"))
        return comparable(address) in self._addresses or bool(address and address in self.sentences)

    def has_part(self, number: str) -> bool:
        """Whether the text has a section, clause or version of this number."""
        return number.removesuffix(".0") in self._parts

    def has_in_title(self, words: Sequence[str]) -> bool:
        """Whether a run of words is the title or a part of it, give or take a word on either side."""
        return Wording(self.sentences[:1]).holds(" ".join(words[2:-2]))

    def is_outside_main(self, number: int) -> bool:
        return bool(number and self._main_text) and not self._main_wording.holds(self.sentences[number])

    @cached_property
    def _addresses(self) -> set[str]:
        return {comparable(address) for _, address in find_addresses("\n".join(self.sentences))}

    @cached_property
    def _parts(self) -> set[str]:
        numbers = _PART_NUMBER.findall("\n".join(self.sentences))
        return {part for number in numbers for part in (number.removesuffix(".0"), number.partition(".")[0])}

    @cached_property
    def _main_wording(self) -> Wording:
        return Wording([self._main_text])


def ids_by_address(sources: Mapping[str, SourceText]) -> dict[str, str]:
    """Each source's id under every address that leads to it."""
    addresses = ((address, source) for source in sources for address in sources[source].aliases)
    canonical = ((sources[source].url, source) for source in sources)
    return {comparable(address): source for address, source in (*addresses, *canonical) if comparable(address)}


# Each cycle of revision audits against the same sources.
_snapshot = cached_while_busy(64)(NumberedText)
