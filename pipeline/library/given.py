"""The sources that a person names: files, folders and addresses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from pipeline.errors import BadInput
from pipeline.library.sources import KeptSource, keep
from pipeline.threads import side_by_side
from pipeline.web.documents import Document, files_in, read_document, read_file
from pipeline.web.fetcher import Fetcher, Unreachable

MAX_SOURCES = 1000


@dataclass(frozen=True)
class GivenSource:
    document: Document
    public: bool
    url: str = ""
    requested_url: str = ""


def kept(sources: Sequence[GivenSource]) -> list[KeptSource]:
    return [
        KeptSource(
            snapshot_id=keep(each.document).pk, url=each.url, requested_url=each.requested_url, public=each.public
        )
        for each in sources
    ]


def read_upload(name: str, content: bytes, *, public: bool = False) -> GivenSource:
    return GivenSource(read_document(content, name=name), public)


def read_addresses(urls: Sequence[str]) -> list[GivenSource]:
    """For the desk and the API, whose users may name no path on this machine."""
    if strays := [url for url in urls if not _is_address(url)]:
        raise BadInput(f"'{strays[0][:200]}' is not a web address. Begin it with https://, or upload the file.")
    return read_given(urls)


def read_given(places: Sequence[str], *, public: bool = False) -> list[GivenSource]:
    """Reads them all before anything is stored or spent. A place may be any path on this machine."""
    found = [
        each for place in places for each in ([place] if _is_address(place) else files_in(Path(place).expanduser()))
    ]
    if len(found) > MAX_SOURCES:
        raise BadInput(f"That is {len(found):,} sources, and the limit is {MAX_SOURCES:,}. Name fewer.")
    fetcher = Fetcher(settings.FETCH_ALLOW, settings.CONTACT)

    def read(place: str | Path) -> GivenSource:
        return GivenSource(read_file(place), public) if isinstance(place, Path) else fetch_given(place, fetcher)

    return side_by_side(read, found, at_once=4)


def fetch_given(url: str, fetcher: Fetcher) -> GivenSource:
    try:
        page = fetcher.fetch(url)
    except Unreachable as error:
        raise BadInput(f"Cannot use {url} as a source: {error}") from None
    return GivenSource(page.document, public=True, url=page.url, requested_url=url)


def _is_address(place: str) -> bool:
    return place.lower().startswith(("http://", "https://"))
