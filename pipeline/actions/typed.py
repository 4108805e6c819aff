"""What people type, made fit to store."""

from pipeline.errors import BadInput

MAX_TYPED = 20_000


def require_words(text: str, what: str) -> str:
    """The audit trail is of no use if its entries can be blank."""
    if not (text := typed(text, what)):
        raise BadInput(f"Give {what}.")
    return text


def typed(text: str, what: str, limit: int = MAX_TYPED) -> str:
    if len(text) > limit:
        raise BadInput(f"That is over {limit:,} characters, which is too long for {what}. Shorten it.")
    return storable(text).strip()


def storable(text: str) -> str:
    """As a database can keep it, with a browser's line ends made plain."""
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n").removeprefix("\ufeff")
