import re
from collections.abc import Container
from itertools import count

from anyascii import anyascii

MAX_LENGTH = 80

_RESERVED = re.compile(r"index|con|prn|aux|nul|com\d|lpt\d")  # A folder's own page, and Windows' devices.
_USABLE_AS_GIVEN = re.compile(r"[a-z0-9][a-z0-9_-]{0,119}")
_HAN = re.compile(r"[\u3400-\u9fff]")


def slugify(title: str) -> str:
    latin = anyascii(_HAN.sub(r" \g<0> ", title)).lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", re.sub(r"['`]", "", latin)))
    if len(slug) > MAX_LENGTH:
        slug = slug[: MAX_LENGTH + 1].rsplit("-", 1)[0][:MAX_LENGTH]
    return slug or "post"


def anchor(heading: str) -> str:
    """A heading's id by GitHub's rule, which links in Markdown rely on."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def wanted_slug(slug: str, title: str) -> str:
    """A slug that the writer chose is kept where it can be, since links to it may exist."""
    return slug if _USABLE_AS_GIVEN.fullmatch(slug) else slugify(slug.strip() or title)


def free_slug(wanted: str, taken: Container[str]) -> str:
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(slug for slug in candidates if slug not in taken and not _RESERVED.fullmatch(slug))
