from dataclasses import asdict

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from memory.front_matter import NotYaml, split_front_matter
from pipeline.web.readers import markup
from pipeline.web.readers.dates import iso_date
from pipeline.web.readers.decoding import decode_text
from pipeline.web.readers.html import names
from pipeline.web.readers.isolation import parse_apart, serve
from pipeline.web.readers.reading import Reading

# Beyond these, parsing can take seconds, and would hold up every other thread.
_MOST_CHARACTERS_IN_PROCESS = 100_000
_MOST_BRACKETS_IN_PROCESS = 5000
_PARSER = MarkdownIt("js-default", {"html": True}).use(footnote_plugin)


def read(data: bytes, content_type: str) -> Reading:
    text = "\n".join(decode_text(data, content_type).splitlines())
    if len(text) > _MOST_CHARACTERS_IN_PROCESS or text.count("[") + text.count("<") > _MOST_BRACKETS_IN_PROCESS:
        return Reading(**parse_apart(__name__, text.encode()))
    return _reading(text)


def _reading(text: str) -> Reading:
    try:
        fields, body = split_front_matter(text)
    except NotYaml:
        fields, body = {}, text  # So that no words are lost.
    tree = markup.parse(f"<body>{_PARSER.render(body)}")
    return Reading(
        markup.visible_text(tree),
        titles=[names(fields.get("title")), markup.first_heading(tree)],
        author=names(fields.get("author") or fields.get("authors")),
        publisher=names(fields.get("publisher")),
        published=iso_date(names(fields.get("date"))),
    )


if __name__ == "__main__":
    serve(lambda data: asdict(_reading(data.decode())))
