"""Reading and changing a project's artifacts at the desk."""

import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.actions.editing import edit_artifact
from pipeline.actions.permissions import operator
from pipeline.admin.runs.diffs import compare
from pipeline.models import Run
from tests.desk.test_runs import ESSAY, at, finished_essay, upload, words
from tests.support.library import report_text
from tests.support.staff import edits

DRAFT = {"artifact": "draft_v1.md"}


def texts(run):
    return list(run.project.artifacts.filter(name=DRAFT["artifact"]).order_by("version").values_list("text", flat=True))


def test_a_save_over_a_newer_version_shows_both_and_loses_neither(newsroom, as_editor):
    run, theirs, mine = finished_essay(newsroom), ESSAY.replace("trouble", "money"), ESSAY.replace("doubt", "deny")
    edit_artifact(run.pk, DRAFT["artifact"], theirs, replaces=1, by=operator())

    conflict = as_editor.post(at("edit", run.pk, **DRAFT), {"text": mine.replace("\n", "\r\n"), "replaces": 1})
    assert conflict.status_code == 409
    assert mine in conflict.text and theirs in conflict.text
    assert " <del>doubt</del><ins>deny</ins>" in conflict.text
    assert texts(run) == [ESSAY, theirs]

    as_editor.post(at("edit", run.pk, **DRAFT), {"text": mine, "replaces": 2})
    stale_restore = as_editor.post(at("restore", run.pk, version=1, **DRAFT), {"replaces": 2}, follow=True)
    assert "is now at version 3" in words(stale_restore)
    as_editor.post(at("restore", run.pk, version=1, **DRAFT), {"replaces": 3})
    assert texts(run) == [ESSAY, theirs, mine, ESSAY]


def test_the_report_of_a_check_cannot_be_edited(newsroom, as_editor):
    as_editor.post(at("check"), {"text": ESSAY})
    run = newsroom.drive(Run.objects.get())
    refused = as_editor.post(at("edit", run.pk, artifact="check.md"), {"text": "All is well.", "replaces": 1})
    assert "is made by code" in words(refused)
    assert run.project.artifacts.filter(name="check.md").count() == 1


def test_a_refusal_and_a_pause_keep_the_text_in_the_editor(newsroom, as_editor):
    run, typed = newsroom.start("editorial", draft=ESSAY), {"text": "\n# Mine\n\nHours of work.", "replaces": 1}

    refused = as_editor.post(at("edit", run.pk), typed)
    assert "Pause it before you change its artifacts" in words(refused)
    paused = as_editor.post(at("edit", run.pk), typed | {"pause": ""})
    assert all(f"\n{typed['text']}</textarea>" in page.text for page in (refused, paused))
    assert (Run.objects.get().status, texts(run)) == ("paused", [ESSAY])


def test_a_locked_paragraph_outlasts_the_agents_and_a_polish_shows_its_changes(newsroom, as_editor):
    finding = {"problem": "Who doubts it?", "repair": "Name them.", "paragraph": 3}
    newsroom.model.script("Findings", [{"summary": "Vague.", "findings": [finding, finding | {"paragraph": 99}]}])
    newsroom.model.script("Edits", [edits(("delete", 2, "")), edits(("replace", 3, "Others do not doubt it."))])
    run = newsroom.run("editorial", draft=ESSAY)
    as_editor.post(at("lock", run.pk, version=1, **DRAFT), {"lock": 2})
    as_editor.post(at("all", run.pk))
    newsroom.drive(run)

    reviewed = as_editor.get(at("artifact", run.pk, **DRAFT)).context
    assert [note.lines for note in reviewed["rows"][2].notes] == [["Who doubts it?", "Repair: Name them."]]
    assert len(reviewed["general"]) == 1
    rows = as_editor.get(at("artifact", run.pk)).context["rows"]
    assert [(row.locked, [note.label for note in row.notes]) for row in rows] == [
        (False, []),
        (True, []),
        (False, ["negation changed"]),
    ]
    assert " <ins>do not</ins>" in as_editor.get(at("versions", run.pk, origin="")).text
    as_editor.post(at("lock", run.pk, artifact="final.md"), {"unlock": 2})
    assert not run.project.locked_paragraphs.exists()


def test_remote_images_load_only_when_asked_for(newsroom, as_editor):
    run = newsroom.start("editorial", draft=f"{ESSAY}\n![A chart](https://example.org/chart.png)")
    for query, loads in [({}, False), ({"images": ""}, True)]:
        page = as_editor.get(at("artifact", run.pk, **query))
        assert ('<img src="https://example.org' in page.text) == loads
        assert ("https:" in page["Content-Security-Policy"]) == loads


def test_a_source_is_added_read_and_marked_as_public(newsroom, as_editor):
    run = newsroom.start()
    assert "Give an address" in words(as_editor.post(at("sources", run.pk)))
    assert "Private" in words(
        as_editor.post(at("sources", run.pk), {"uploads": upload("a.txt", report_text(0))}, follow=True)
    )
    assert report_text(0)[:80] in words(as_editor.get(at("source", run.pk, 1)))
    as_editor.post(at("make_public", run.pk, 1))
    assert run.project.sources.get().public


@pytest.mark.parametrize(
    "query", [{"artifact": "no.md"}, {"artifact": "a\0"}, {**DRAFT, "version": 9}, {"against": 10**8}]
)
def test_an_address_of_no_file_is_not_found(as_editor, newsroom, query):
    assert as_editor.get(at("versions", newsroom.start("editorial", draft=ESSAY).pk, **query)).status_code == 404


def test_a_diff_marks_words_in_any_script():
    marked = "".join(
        each.html
        for each in compare("Sales fell 14% in May.\n価格は下がった", "Sales rose 14% in May.\n価格は上がった")
    )
    assert marked == "Sales <del>fell</del><ins>rose</ins> 14% in May.\n価格は<del>下</del><ins>上</ins>がった"


@given(*[st.lists(st.sampled_from(["a ", "longer ", "<b>", "。", "語", "\n", "\n\n", "\t"])).map("".join)] * 2)
def test_a_diff_holds_all_of_both_texts(old, new):
    marked = "".join(each.html for each in compare(old, new))
    for text, other in [(old, "ins"), (new, "del")]:
        side = re.sub(r"</?(ins|del)>", "", re.sub(rf"(?s)<{other}>.*?</{other}>", "", marked))
        assert "".join(unescape(side).split()) == "".join(text.split())
