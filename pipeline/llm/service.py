import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pipeline.errors import BadInput


@dataclass(frozen=True)
class Service:
    """A provider's address, and the key that belongs to it."""

    prefix: str  # Of its variables.
    url: str = field(repr=False)  # May hold a password.
    key: str = field(repr=False)

    def __post_init__(self) -> None:
        if not _is_web_address(self.url):
            raise BadInput(f"{self.url_variable} is not an address. Write it as https://HOST or http://HOST:PORT.")
        # The HTTP library would refuse such a header with an error that quotes it.
        if not re.fullmatch(r"[!-~]*", self.key):
            raise BadInput(f"{self.key_variable} holds a space or a character that no key has. Copy it again.")

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    @property
    def url_variable(self) -> str:
        return f"{self.prefix}_BASE_URL"

    @property
    def name(self) -> str:
        return f"The model service at {urlsplit(self.url).netloc.rpartition('@')[2]}"

    @property
    def is_local(self) -> bool:
        """A proxy named in the environment cannot reach this machine's own servers."""
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    def quote(self, said: str) -> str:
        """Its words, fit to be shown and stored. Some services echo the key that they were sent."""
        said = said.replace(self.key, "[key]") if self.key else said
        return " ".join(said.split())[:300].rstrip(".")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
