"""A post's two files, and the mark in each that makes it ours to replace."""

import json
import re
from pathlib import Path

from publishing.errors import BadArticle
from publishing.models import Publication
from publishing.record import Record
from publishing.site import PREVIEW, Site

_MARK = re.compile(r'^ *"?pensieve"?: "([0-9a-f-]{36})"', re.MULTILINE)


def files_of(post: Publication, site: Site) -> dict[Path, bytes]:
    """The record comes first, since a site that finds the post may look for it."""
    return {site.record_file(post.slug): record_json(post), site.post_file(post.slug): post.mdx.encode()}


def record_json(post: Publication) -> bytes:
    record = Record.model_validate(post.record or {})
    about = {"pensieve": str(post.token), "post": post.slug, "title": post.title, "updated": post.updated.isoformat()}
    state = {"checked": post.checked, "summary": record.summary(checked=post.checked), "corrections": post.corrections}
    return (json.dumps(about | state | record.model_dump(mode="json"), ensure_ascii=False, indent=2) + "\n").encode()


def content_of(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def is_marked(file: Path, post: Publication) -> bool:
    return str(post.token).encode() in (content_of(file) or b"")


def mark_in(text: str) -> str:
    return match[1] if (match := _MARK.search(text)) else ""


def refuse_offline(offline: bool, site: Site) -> None:
    if offline and site.name != PREVIEW:
        raise BadArticle("An offline result can only be previewed. Write it again with a model to publish it.")
