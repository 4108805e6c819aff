"""Which of an article's links may be fetched, and which of its references name a source that was supplied."""

from collections.abc import Iterable, Sequence

from pipeline.citations.addresses import comparable, find_addresses, is_web_address
from pipeline.citations.claims import Claim, read_pieces
from pipeline.citations.references import References
from pipeline.citations.wording import Wording, words_of
from publishing.markdown import parse

MOST_LINKS = 500
_SHORTEST_TITLE = 3


def web_links(pieces: Iterable[Claim]) -> dict[str, str]:
    """Each page that is linked, under its comparable address. An image is not a page."""
    targets = (target for piece in pieces if piece.place != "image" for target in piece.cites + piece.covered_by)
    return {comparable(target): _fetchable(target) for target in targets if is_web_address(target)}


def links_by_people(pieces: Iterable[Claim], own_text: str) -> list[str]:
    """As the person spelt them. A model could put anything that it has read into an address of its own making."""
    if not (linked := web_links(pieces)):
        return []
    written = addresses_in(own_text)
    return [written[address] for address in linked if address in written]


def addresses_in(markdown: str) -> dict[str, str]:
    """Linked or not, each under its comparable form."""
    bare = {comparable(address): _fetchable(address) for _, address in find_addresses(markdown)}
    return bare | web_links(read_pieces(markdown))


def references_to(titles: Sequence[str], markdown: str) -> list[tuple[str, ...]]:
    """For each title, the markers whose reference has no link and names it, as "[2] Doe, *A title*, 2020" does."""
    entries = References(parse(markdown)).unlinked if titles else {}
    named = {marker: Wording([entry]) for marker, entry in entries.items()}
    return [
        tuple(marker for marker, entry in named.items() if entry.holds(title))
        if len(words_of(title)) >= _SHORTEST_TITLE
        else ()
        for title in titles
    ]


def _fetchable(address: str) -> str:
    address = address.partition("#")[0]
    return f"https://{address}" if address.lower().startswith("www.") else address
