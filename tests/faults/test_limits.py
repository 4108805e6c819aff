"""Input past a limit is refused, and our parsers meet anything with a result or a message.

PENSIEVE_FUZZ sets how many inputs each parser is given.
"""

import os
import random
import re
from contextlib import suppress

import pytest

from memory.cellar_file import read_cellar
from memory.errors import BadMemory
from memory.note_files import read_note
from memory.rules import read_rules
from pipeline.agents.output import InvalidOutput, read_output
from pipeline.citations.audit import audit
from pipeline.citations.manuscripts import prose_of
from pipeline.citations.matching import judge_by_wording
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, builtin_paths, compile_files, source_files
from pipeline.flows.configuration import parse_config
from pipeline.flows.program import parse_program
from pipeline.flows.yaml_text import parse_yaml
from pipeline.web.documents import read_document
from publishing.errors import BadArticle
from publishing.files import read_article
from publishing.markdown import parse
from tests.citations.desk import SOURCES

INPUTS = int(os.environ.get("PENSIEVE_FUZZ", 60))
BLOG = builtin_flow("research-blog")
ALIASES = ["&a0 [x, x]", *(f"&a{at + 1} [{', '.join([f'*a{at}'] * 9)}]" for at in range(12))]
SCRAPS = [
    *" \t\n\r:,-#&*!|>'\"%@`[]{}()<$?\\/.0é日\ufeff\u2028\x85²",
    *("\n\n", "\n  ", "---\n", "null", "true", ".nan", "1e999", "-1", "9" * 30, "2027-13-45", "!!set ", "!!bool "),
    *("!!binary ", "<<: ", "{{", "{%", "[^a]", "[S1]", "[1-3]", "http://[", "\\ud83d", "\\u0000", "[]", "{}", "1: 2"),
]
ARTICLE = """---
title: "Sales: a year"
date: 2026-03-01
tags: [trade, north]
---
# Sales

Sales fell 14% in the [north](https://example.org/a) [S1]. It was “a hard year”[^a], from 3 May 2021 to $1.5bn [1].

| Area | Fall |
|-|-|
| North | 14% [S1] |

[^a]: See www.example.org/b.

## References

1. Lee (2021). https://example.org/a
"""
CONFIG = """budget: {run: 2.5}
schedule:
  hour: 6
pipeline:
  peer_review: {model: opus, iterations: 2}
presets:
  mine:
    overrides: {min_words: 900, execution: {pause_mode: none}}
"""
PROGRAM = "---\nthresholds: {min_score: 7}\nsources:\n  block: [https://example.com]\n---\n# Constraints\n\nBe brief."


def mangled(text, draw):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(draw.randint(1, 4)):
        at = draw.randrange(len(pieces))
        pieces[at : at + draw.choice([0, 1, 1, 3])] = [draw.choice(draw.choice([SCRAPS, SCRAPS, pieces]))]
    return "".join(pieces)


def as_a_file(text, folder):
    (folder / "post.md").write_text(text)
    return read_article(folder / "post.md")


def in_a_flow(name):
    files = source_files(builtin_paths()["research-blog"])
    return files[name], lambda text, _: compile_files(files | {name: text})


PARSERS = {
    "config": (CONFIG, lambda text, _: parse_config(text, "config.yaml", [BLOG]).as_yaml()),
    "program": (PROGRAM, lambda text, _: parse_program(text, "program.md", [BLOG])),
    "flow": in_a_flow("flow.yaml"),
    "prompt": in_a_flow("peer_review.md"),
    "schema": in_a_flow("peer_review.schema.json"),
    "reply": ('Here: ```json\n{"a": ["b\\n", 1.5]}\n```', lambda text, _: read_output(text, {"type": "object"})),
    "post": (ARTICLE, as_a_file),
    "audit": (ARTICLE, lambda text, _: audit(prose_of(text), SOURCES, judge_by_wording, own_text=None)),
    "source": (ARTICLE, lambda text, _: read_document(text.encode(), name="a.md")),
    "cellar": (
        "## Facts\n\n- [pinned] Tides turn. <!-- 5c0e1f7a2b -->\n",
        lambda text, _: [*read_cellar(text, "a", 1)],
    ),
    "note": ("---\nflagged: Wrong\n---\n# Tides\n\nThey turn.", lambda text, _: read_note(text, "a.md", 1, "topic")),
    "rules": ('Use "to", not "so as*"\nLongest sentence: 40 words', lambda text, _: read_rules((text,), (text,))),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_mangled_file_gives_a_result_or_a_message(name, tmp_path):
    (sample, read), draw = PARSERS[name], random.Random(name)
    read(sample, tmp_path)
    for _ in range(INPUTS // 6 if name in ("flow", "prompt", "schema") else INPUTS):
        with suppress(BadInput, BadArticle, BadMemory, InvalidOutput):
            read(mangled(sample, draw), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        f"a: [{', '.join(ALIASES)}]",
        f"? [{', '.join(ALIASES)}]\n: b",
        f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 100}]",
        "a: &a [*a]",
        "a: 1" + ":1" * 5000,
        "a: " + "[" * 600,
        "a: [" + "a," * 400_000 + "]",
    ],
    ids=["aliases", "as a key", "a long text", "itself", "base 60", "nesting", "values"],
)
def test_short_yaml_that_stands_for_too_much_is_refused(text):
    with pytest.raises(BadInput, match=r"^a\.yaml:\d+: "):
        parse_yaml(text, "a.yaml")


def test_aliases_in_front_matter_are_not_followed(tmp_path):
    article = as_a_file(f"---\ntitle: A\ntags: [{', '.join(ALIASES)}]\nauthor: &a [*a]\n---\nWords.", tmp_path)

    source = read_document(f"---\nauthor: [{', '.join(ALIASES)}, Lee]\n---\nWords.".encode(), name="a.md")

    assert len(article.model_dump_json()) < 5000
    assert (source.author, source.text) == ("Lee", "Words.")


def test_a_large_markdown_source_reads_the_same_in_a_process_of_its_own():
    source = read_document(b"# Tides\n\n" + b"They *turn* twice a day, and never once fail to.\n\n" * 2100, name="a.md")

    assert (source.title, source.text.count("They turn twice")) == ("Tides", 2100)


def test_a_flow_cannot_name_endless_schemas():
    names = [f"p{number}" for number in range(40)]
    parameters = ", ".join(f"{name}: {{default: a, choices: [a, a]}}" for name in names)
    flow = f"name: a\ndeliverable: a.json\nparameters: {{{parameters}}}\nsteps:\n  a:\n    prompt: prose.md\n"

    with pytest.raises(BadInput, match="more than 100 files"):
        compile_files({"flow.yaml": f"{flow}    output: ${'$'.join(names)}.json"})


@pytest.mark.parametrize("paragraph", ["word " * 20_001, "[" * 2001], ids=["characters", "brackets"])
def test_a_paragraph_too_large_to_read_is_refused_by_its_line(paragraph):
    with pytest.raises(BadArticle, match="paragraph at line 3"):
        parse(f"# A title\n\n{paragraph}")


@pytest.mark.parametrize(("unit", "cause"), [("[ ", "20,000 links"), ("\n\n\n", "50,000 lines")])
def test_a_text_of_too_many_pieces_is_refused(unit, cause):
    with pytest.raises(BadArticle, match=cause):
        parse(unit * 20_001)


def test_json_nested_without_end_is_a_bad_answer():
    with pytest.raises(InvalidOutput, match="nested too deeply"):
        read_output('{"a":' * 100_000, {"type": "object"})
