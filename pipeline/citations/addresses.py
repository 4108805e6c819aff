"""Web addresses in running text, and when two are the same."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_ADDRESS = re.compile(
    r"""(?<![A-Za-z0-9@.])(?:(?:https?|ftp)://|www\.)[^\s<>"“”‘’\[\]\u3000-\u303f\uff01-\uff1f]+""", re.I
)
_ORIGIN = re.compile(r"[^/]*//[^/?]*")


def find_addresses(text: str) -> Iterator[tuple[int, str]]:
    """Each address with its position, less the punctuation of the sentence around it."""
    if "://" not in text and "www." not in text.lower():  # The pattern is slow to find that out.
        return
    for match in _ADDRESS.finditer(text):
        address = match[0].rstrip(".,;:!?'*_)")
        unclosed = max(address.count("(") - address.count(")"), 0)
        closers = len(match[0]) - len(address) - len(match[0][len(address) :].lstrip(")"))
        yield match.start(), address + ")" * min(unclosed, closers)


def is_web_address(target: str) -> bool:
    return target.lower().startswith(("http://", "https://", "www."))


def leads_off_the_web(target: str) -> bool:
    """A relative path, a mailbox or the like: neither a page, nor a source's id, nor a marker."""
    return not is_web_address(target) and not re.fullmatch(r"S\d+|\[.*\]", target)


def comparable(address: str) -> str:
    """Without what does not change the page: the fragment, escapes, a last slash and the host's case."""
    address = unquote(address.partition("#")[0]).rstrip("/")
    if address.lower().startswith("www."):
        address = f"https://{address}"
    return _ORIGIN.sub(lambda origin: origin[0].lower(), address, count=1)
