"""The one way that Pensieve reads a page from the web."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import ip_network

import httpx2
from protego import Protego

from pipeline.errors import PensieveError
from pipeline.web.addresses import Address, is_public, is_within
from pipeline.web.connections import AGENT, NoAnswer, new_client, resolve, time_limit
from pipeline.web.documents import Document, Unreadable, read_document
from pipeline.web.exchange import Limits, Reply, exchange
from pipeline.web.pacing import Pace
from pipeline.web.readers.reading import MB
from pipeline.web.sites import Site, Sites
from pipeline.web.walls import obstacle

PAGE = Limits(size=25 * MB, seconds=30, tries=3, patience=10)
ROBOTS = Limits(size=512 * 1024, seconds=10, tries=3, patience=5)
MAX_REDIRECTS = 8
HOST_INTERVAL = 0.5
MAX_CRAWL_DELAY = 5
_ACCEPT = {"accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"}


class Unreachable(PensieveError):
    """A page that gives no text. The message is the reason alone, without the URL."""


class _Circling(Unreachable):
    pass


@dataclass(frozen=True)
class Page:
    url: str  # After redirects.
    document: Document


class Fetcher:
    """Keep one for the whole process, so that all its threads are polite together."""

    def __init__(self, allow: Sequence[str] = (), contact: str = "") -> None:
        self._own_networks = [ip_network(network, strict=False) for network in allow]
        self._client = new_client(contact, permits=lambda address: is_public(address) or self._is_own(address))
        self._sites = Sites(self._visit)

    def fetch(self, url: str) -> Page:
        try:
            address, reply = _follow(_parse(url), self._get_page)
        except NoAnswer as error:
            raise Unreachable(str(error)) from None
        return Page(str(address), _read(address, reply))

    def _get_page(self, url: httpx2.URL) -> Reply:
        site = self._sites.get(f"{url.scheme}://{url.netloc.decode()}")
        if not site.robots.can_fetch(str(url), AGENT):
            raise Unreachable("the site's robots.txt forbids it")
        return exchange(self._client, self._client.build_request("GET", url, headers=_ACCEPT), site.pace, PAGE)

    def _visit(self, origin: str) -> Site:
        url = httpx2.URL(f"{origin}/robots.txt")
        robots = Protego.parse(self._robots_txt(url))
        with time_limit(ROBOTS.seconds):
            if all(map(self._is_own, resolve(url.raw_host.decode()))):
                return Site(robots, Pace(at_once=256))
        delay = min(robots.crawl_delay(AGENT) or 0, MAX_CRAWL_DELAY)
        return Site(robots, Pace(at_once=2, interval=max(HOST_INTERVAL, delay)))

    def _robots_txt(self, url: httpx2.URL) -> str:
        """As RFC 9309 has it: a site with no rules allows everything, and one that fails to give them, nothing."""
        try:
            _, reply = _follow(url, self._get_robots)
        except _Circling:
            return ""
        if reply.status == 429 or reply.status >= 500:
            raise Unreachable(f"the site's robots.txt could not be read ({reply.summary})")
        return reply.body.decode("utf-8-sig", "replace") if reply.status == 200 else ""

    def _get_robots(self, url: httpx2.URL) -> Reply:
        return exchange(self._client, self._client.build_request("GET", url), Pace(at_once=1), ROBOTS)

    def _is_own(self, address: Address) -> bool:
        return is_within(address, self._own_networks)


def _parse(url: str) -> httpx2.URL:
    try:
        return httpx2.URL(url.strip())
    except httpx2.InvalidURL, UnicodeError:
        raise Unreachable("not a valid URL") from None


def _follow(url: httpx2.URL, get: Callable[[httpx2.URL], Reply]) -> tuple[httpx2.URL, Reply]:
    for _ in range(MAX_REDIRECTS + 1):
        _check(url)
        reply = get(url)
        if reply.redirect is None:
            return url.copy_with(fragment=None), reply
        url = reply.redirect
    raise _Circling("too many redirects")


def _check(url: httpx2.URL) -> None:
    if url.scheme not in ("http", "https"):
        raise Unreachable("its scheme is not http or https")
    if url.userinfo:
        raise Unreachable("the URL holds credentials, which a citation would publish")
    if not url.raw_host or not 0 <= (url.port or 0) < 65536:
        raise Unreachable("not a valid URL")


def _read(url: httpx2.URL, reply: Reply) -> Document:
    if reply.status not in (200, 203):
        raise Unreachable(reply.summary)
    if reply.cut_short:
        raise Unreachable(f"too large (over {PAGE.size // MB} MB)")
    # The ending keeps ".org" from being taken for an extension.
    name = url.path.rstrip("/").rpartition("/")[2] or f"{url.raw_host.decode()}.html"
    try:
        document = read_document(reply.body, name=name, content_type=reply.headers.get("content-type", ""))
    except Unreadable as error:
        raise Unreachable(str(error)) from None
    if reason := obstacle(document):
        raise Unreachable(reason)
    return document
