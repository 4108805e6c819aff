"""An article as an MDX file in which nothing can run."""

import json
import re
from collections.abc import Mapping, Sequence

from publishing import escaping
from publishing.article import Article
from publishing.blocks import BlockWriter, heading
from publishing.inert import verify_inert
from publishing.inlines import InlineWriter
from publishing.markdown import parse
from publishing.marks import Citations, Notes

__all__ = ["OFFLINE_NOTICE", "article_body", "correction_notices", "front_matter", "verify_inert"]

OFFLINE_NOTICE = "> **Offline preview.** This article was put together without a model."

# Characters that YAML reads differently from JSON, that would run if a site compiled the header along with
# the body, or that end the header for a reader that looks for three hyphens anywhere.
_UNSAFE_IN_A_HEADER = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff{<]|(?<=--)-")


def article_body(article: Article, *, math: bool = False) -> str:
    """The body, notes and references, verified to be inert."""
    tree = parse(article.body, math=math)
    citations = Citations(article.references)
    writer = BlockWriter(InlineWriter(citations, Notes(tree, lettered=bool(article.references))))
    parts = [OFFLINE_NOTICE if article.offline else "", writer.write(tree.children), writer.notes()]
    if references := citations.reference_list():
        parts += [heading(2, escaping.text(article.references_heading).strip()), references]
    body = "\n\n".join(filter(None, parts)) + "\n"
    verify_inert(body, math=math)
    return body


def correction_notices(corrections: Sequence[Mapping[str, str]]) -> str:
    notices = "".join(f"> **Correction, {each['date']}.** {escaping.text(each['note'])}\n\n" for each in corrections)
    verify_inert(notices)
    return notices


def front_matter(values: Mapping[str, str | bool | list[str]]) -> str:
    """JSON values, which every YAML reader takes in the same way. Plain YAML makes a number of the title 1e3."""
    lines = (f"{key}: {_json(value)}\n" for key, value in values.items())
    return f"---\n{''.join(lines)}---\n"


def _json(value: str | bool | list[str]) -> str:
    return _UNSAFE_IN_A_HEADER.sub(lambda match: rf"\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
