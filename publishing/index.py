"""`posts.json`, which may also hold entries of any shape that others wrote."""

import json
import re
from collections.abc import Container, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from publishing.errors import SiteError
from publishing.models import Publication
from publishing.site import Site

Entry = dict[str, Any]

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",\n", ": ")).encode


def entry_for(post: Publication, site: Site) -> Entry:
    return {
        "id": post.slug,
        "slug": post.slug,
        "title": post.title,
        "description": post.description,
        "date": post.date.isoformat(),
        "updated": post.updated.isoformat(),
        "tags": post.tags,
        "author": post.author,
        "url": site.post_route(post.slug),
        "path": site.relative(site.post_file(post.slug)),
        "revision": post.revision,
    } | ({"corrections": post.corrections} if post.corrections else {})


def read(file: Path) -> Sequence[Any]:
    """The entries are shared between callers, and must not be changed."""
    try:
        return _decoded(file.read_bytes(), file)
    except FileNotFoundError:
        return []


@lru_cache(maxsize=1)  # One publication reads the same index several times.
def _decoded(content: bytes, file: Path) -> Sequence[Any]:
    return decode(content, file)


def decode(content: bytes | str, file: Path) -> list[Any]:
    advice = "It was left as it is. Repair it or move it away, then try again."
    try:
        entries = json.loads(content)
    except ValueError as error:
        raise SiteError(f"{file} is not valid JSON ({error}). {advice}") from None
    if not isinstance(entries, list):
        raise SiteError(f"{file} must hold a JSON array of posts. {advice}")
    return entries


def encode(entries: Sequence[Any]) -> bytes:
    """Newest first and an object to a line, which keeps diffs small and is far quicker than indenting."""
    items = _as_json(sorted(entries, key=_day, reverse=True))[1:-1]  # No string in it holds a bare line break.
    lines = "},\n  {".join(line.replace(",\n", ", ") for line in items.split("},\n{"))
    return (f"[\n  {lines}\n]\n" if lines else "[]\n").encode(errors="backslashreplace")


def with_entries(entries: Sequence[Any], ours: Sequence[Entry], removed: Container[str]) -> list[Any]:
    """Entries that exist change in place, keeping any keys added by hand. New ones go first."""
    new = {entry["slug"]: entry for entry in ours}
    kept = [
        _updated(entry, new.pop(slug)) if slug in new else entry
        for entry in entries
        if (slug := slug_of(entry)) not in removed
    ]
    return [*reversed(new.values()), *kept]


def _updated(old: Entry, new: Entry) -> Entry:
    """A correction that was taken back must not stay listed."""
    return {key: value for key, value in (old | new).items() if key in new or key != "corrections"}


def is_entry_of(slug: str, entry: Entry) -> bool:
    """Whether we wrote it, or someone else took the slug."""
    return entry.get("id") == slug and Path(str(entry.get("path"))).name == f"{slug}.mdx"


def slug_of(entry: Any) -> str:
    return str(entry.get("slug") or "") if isinstance(entry, dict) else ""


def names_in_use(file: Path) -> frozenset[str]:
    try:
        status = file.stat()
    except FileNotFoundError:
        return frozenset()
    return _names(file, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=2)  # A back catalogue asks once for each of its posts.
def _names(file: Path, version: tuple[int, int, int]) -> frozenset[str]:
    entries = [entry for entry in read(file) if isinstance(entry, dict)]
    names = {str(entry[key]) for key in ("slug", "id", "url") for entry in entries if key in entry}
    return frozenset({name.rstrip("/").rpartition("/")[2].lower() for name in names})


def _day(entry: Any) -> str:
    match = _DAY.match(str(entry.get("date"))) if isinstance(entry, dict) else None
    return match[0] if match else ""
