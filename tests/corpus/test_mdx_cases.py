"""Each outside case, from a Markdown file to the page that the written MDX file renders."""

import json
import os
from pathlib import Path

import pytest

from publishing.errors import BadArticle
from publishing.files import file_key, read_article
from publishing.posts import save_post, write_posts
from publishing.site import Site
from tests.support.mdx import render
from tests.support.needs import missing

pytestmark = [pytest.mark.corpus, pytest.mark.django_db]

HEADING = "A heading for a case with no title"


def test_every_case_renders_inertly_and_keeps_its_text(tmp_path):
    cases = read_cases()
    site = Site(tmp_path / "site")
    posts = {name: save_case(case, tmp_path / f"{name}.md", site) for name, case in cases.items()}
    write_posts(list(posts.values()), site)

    pages = render({name: Path(post.path).read_text(encoding="utf-8") for name, post in posts.items()})

    assert pages
    assert {key: problem for key, page in pages.items() if (problem := fault(cases[key[0]], page))} == {}


def read_cases():
    if not os.environ.get("PENSIEVE_CORPUS"):
        missing("Set PENSIEVE_CORPUS to the folder that holds mdx-cases.jsonl.")
    lines = Path(os.environ["PENSIEVE_CORPUS"], "mdx-cases.jsonl").read_bytes().splitlines()
    return {case["name"]: case for case in map(json.loads, lines)}


def save_case(case, file, site):
    file.write_text(case["markdown"], encoding="utf-8")
    if "title" not in case.get("front_matter", {}):
        if "front_matter" in case:
            with pytest.raises(BadArticle, match="no title"):
                read_article(file)
        # The title goes last, so that the case still opens the file, unless the case has a heading of its own.
        titled = "# {1}\n\n{0}" if case["markdown"].startswith("#") else "{0}\n# {1}\n"
        file.write_text(titled.format(case["markdown"], HEADING), encoding="utf-8")
    return save_post(read_article(file), site, key=file_key(file))


def fault(case, page):
    wanted = {"title": HEADING} | case.get("front_matter", {})
    lost = [text for text in case["must_show"] if " ".join(text.split()) not in page.text]
    return page.error or lost or {key: page.header[key] for key in wanted if page.header[key] != wanted[key]}
