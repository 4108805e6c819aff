"""Markdown written elsewhere, read as an article."""

import re
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from publishing import escaping
from publishing.article import Article
from publishing.blocks import heading as heading_line
from publishing.errors import BadArticle
from publishing.headers import split_header
from publishing.markdown import parse, plain_text, without_block

DESCRIPTION_LENGTH = 200

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[Tt ]|$)")
_NAMED_MONTHS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


def read_article(path: Path) -> Article:
    try:
        return _article(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BadArticle(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadArticle(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except BadArticle as error:
        raise BadArticle(f"{path}: {error}") from None


def as_file(article: Article) -> str:
    """Markdown from which `read_article` gets the same title and body."""
    return f"{heading_line(1, escaping.text(article.title))}\n\n{article.body.strip()}"


def file_key(path: Path) -> str:
    """The same for every spelling of one file's path, and different for any other file."""
    return f"file:{quote(bytes(path.resolve()))}"


def opening(markdown: str) -> str:
    """The first paragraph as plain text, cut to whole sentences where it is too long for a description."""
    tree = parse(markdown)
    paragraphs = (node for node in [*tree.children, *tree.walk()] if not node.is_root and _is_prose(node))
    words = " ".join(next((plain_text(node) for node in paragraphs), "").split())
    if len(words) <= DESCRIPTION_LENGTH:
        return words
    sentences = re.match(r".{60,}(?:[.!?][\"”’)]?(?= [^a-z0-9])|[。！？])", words[:DESCRIPTION_LENGTH])
    return sentences[0] if sentences else re.sub(r"[ ,;:]+\S{0,30}$", "", words[: DESCRIPTION_LENGTH - 1]) + "…"


def _is_prose(node: SyntaxTreeNode) -> bool:
    """A paragraph with words of its own, unlike a row of badges."""
    return node.type == "paragraph" and _has_words(node)


def _has_words(node: SyntaxTreeNode) -> bool:
    if node.type == "text":
        return bool(node.content.strip())
    return node.type != "image" and any(map(_has_words, node.children))


def _article(text: str) -> Article:
    if "\0" in text:
        raise BadArticle("This is not UTF-8 text. Save it again as UTF-8.")
    header, body = split_header(text)
    if str(header.get("draft")).lower() in ("true", "yes") or str(header.get("published")).lower() in ("false", "no"):
        raise BadArticle("Its front matter marks it as a draft. Remove that line to publish it, or leave the file out.")
    title, body = _title_and_body(_text(header.get("title")), body)
    return Article(
        title=title,
        body=body,
        description=_text(header.get("description")) or opening(body),
        author=_text(header.get("author")),
        tags=_tags(header.get("tags")),
        slug=_text(header.get("slug")),
        published=_date(_text(header.get("date"))),
    )


def _title_and_body(given: str, body: str) -> tuple[str, str]:
    """A heading that is the title leaves the body, since the site shows the title itself."""
    blocks = parse(body).children
    heading = next((block for block in blocks if block.type == "heading" and _text_of(block)), None)
    title = given or (_text_of(heading) if heading else "")
    if not title:
        raise BadArticle("There is no title. Begin with a `# Heading`, or put `title:` in YAML front matter.")
    if heading and _text_of(heading) == title and (heading is blocks[0] or heading.tag == "h1"):
        return title, without_block(body, heading)
    return title, body


def _text_of(heading: SyntaxTreeNode) -> str:
    return " ".join(plain_text(heading, citations=True).split())


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return _text(value.get("name"))
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    # YAML leaves the two halves of an escaped emoji apart, where JSON would join them.
    return " ".join(str(value or "").encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())


def _tags(value: Any) -> tuple[str, ...]:
    tags = value if isinstance(value, list) else re.split(r"[,;，、]|(?:^| )[#-]", _text(value).strip("[]"))
    return tuple(filter(None, map(_text, tags)))


def _date(written: str) -> date | None:
    if not written:
        return None
    if match := _YEAR_FIRST.match(written):
        with suppress(ValueError):
            return date(*map(int, match.groups()))
    words = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[,.-]", " ", written).split())
    for pattern in _NAMED_MONTHS:
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()  # noqa: DTZ007 (only the day is used)
    raise BadArticle(f"The date {written!r} cannot be read for certain. Write it year first, as in 2025-03-31.")
