import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from resiliparse.parse.html import HTMLTree

from pipeline.web.readers import markup
from pipeline.web.readers.dates import iso_date
from pipeline.web.readers.decoding import decode_page
from pipeline.web.readers.isolation import parse_apart, serve
from pipeline.web.readers.reading import Reading

# The parser holds up every other thread while it works, and deep nesting costs it quadratic time.
_MOST_TAGS_IN_PROCESS = 10_000
_DATE_TAGS = (
    "citation_publication_date",
    "citation_date",
    "article:published_time",
    "datepublished",
    "dc.date",
    "date",
)
_ARTICLE_TIME = "time[itemprop=datePublished], time[pubdate], article header time"


def read(data: bytes, content_type: str) -> Reading:
    html = decode_page(data, content_type)
    if html.count("<") > _MOST_TAGS_IN_PROCESS:
        return Reading(**parse_apart(__name__, html.encode()))
    return _reading(html)


def _reading(html: str) -> Reading:
    tree = markup.parse(html)
    tags, article = _meta_tags(tree), next(_linked_articles(tree), {})
    text, main_text = markup.visible_text(tree), markup.main_text(tree)
    return Reading(
        text,
        # So little is left only when the extractor took the article itself for clutter.
        main_text if len(main_text) >= min(500, len(text) / 5) else "",
        titles=[
            *tags.get("citation_title", ()),
            *tags.get("og:title", ()),
            tree.title or "",
            markup.first_heading(tree),
        ],
        author=names(tags.get("citation_author") or tags.get("author") or article.get("author")),
        publisher=names(tags.get("citation_journal_title") or tags.get("og:site_name") or article.get("publisher")),
        published=_published(tree, tags, article),
    )


def names(value: object) -> str:
    """People or organisations, given as a string, a record with a name, or a list of either."""
    listed = value if isinstance(value, list) else [value]  # Not lists within it, which YAML can make endless.
    found = (each.get("name") if isinstance(each, dict) else each for each in listed)
    return "; ".join(dict.fromkeys(name for name in found if name and isinstance(name, str)))


def _meta_tags(tree: HTMLTree) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for tag in markup.select(tree, "meta[content]"):
        name = tag.get_attribute("name") or tag.get_attribute("property") or tag.get_attribute("itemprop") or ""
        tags.setdefault(name.lower(), []).append(tag.get_attribute("content") or "")
    return tags


def _linked_articles(tree: HTMLTree) -> Iterator[dict[str, Any]]:
    for script in markup.select(tree, 'script[type="application/ld+json"]'):
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text or "", strict=False)
            records = data.get("@graph", data) if isinstance(data, dict) else data
            for record in records if isinstance(records, list) else [records]:
                if isinstance(record, dict) and ("headline" in record or "datePublished" in record):
                    yield record


def _published(tree: HTMLTree, tags: dict[str, list[str]], article: dict[str, Any]) -> str:
    dates = [date for name in _DATE_TAGS for date in tags.get(name, ())]
    dates.append(str(article.get("datePublished", "")))
    dates += [time.get_attribute("datetime") or "" for time in markup.select(tree, _ARTICLE_TIME)]
    return next(filter(None, map(iso_date, dates)), "")


if __name__ == "__main__":
    serve(lambda data: asdict(_reading(data.decode())))
