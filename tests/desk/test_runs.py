"""Starting a project, steering its run and publishing it, through the desk's pages."""

import io
import re
from datetime import timedelta
from html import unescape
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from pipeline.actions.editing import edit_artifact
from pipeline.actions.memory import add_entry
from pipeline.actions.permissions import operator
from pipeline.actions.recipes import recipes
from pipeline.models import Call, Run
from tests.benchmarks.crowd import fill
from tests.support.library import report_text
from tests.support.newsroom import memo
from tests.support.staff import cut

ESSAY = "# On storage\n\nIt is worth the trouble.\n\nOthers doubt it.\n"
MARKUP = "<script>alert()</script><img src=x onerror=alert()>"


def at(name, *arguments, **query):
    return reverse(f"admin:pipeline_run_{name}", args=arguments, query=query)


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def upload(name, text):
    return SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())


def seen(client, run):
    return client.get(at("publish", run.pk)).context["form"]["seen"].value()


def finished_essay(newsroom, **details):
    return newsroom.run("editorial", preset="minimal", draft=ESSAY, pause_mode="none", **details)


def test_a_new_project_takes_only_the_options_of_its_own_flow(newsroom, as_editor):
    given = {
        "flow": "editorial",
        "editorial-preset": "fiction",
        "editorial-set-max_sources": "4",
        "research-blog-set-min_words": "not a number",
        "budget": "1.5",
        "no_web": "on",
        "addresses": f"{newsroom.web.url}/report-1\r\n",
        "uploads": [upload("memo.txt", report_text(0))],
        "draft_file": upload("mine.md", ESSAY.replace("storage", "énergie").replace("\n", "\r\n").encode("utf-16")),
    }
    response = as_editor.post(at("add"), given)

    run = Run.objects.get()
    assert response.url == at("change", run.pk)
    assert (run.project.title, run.project.preset, run.budget_usd, run.web) == ("On énergie", "fiction", 1.5, False)
    assert run.project.parameters == {"max_sources": 4}
    assert [source.public for source in run.project.sources.all()] == [False, True]

    as_editor.post(at("add"), {"flow": "brew", "brief": "/write Why queues deliver twice"})
    assert Run.objects.values_list("flow", "project__brief").first() == ("content-pipeline", "Why queues deliver twice")


@pytest.mark.parametrize(
    ("given", "refusal"),
    [
        ({"addresses": "/etc/passwd"}, "is not a web address"),
        ({"brew-set-type": "critique"}, "works on a draft of yours"),
        ({"brew-set-type": "tea"}, "Select a valid choice"),
        ({"flow": "publication"}, "Select a valid choice"),
        ({"budget": "nan"}, "Enter a number"),
        ({"draft_file": ("old.md", "Señor y señora".encode("cp1252"))}, "Save it again as UTF-8"),
        ({"uploads": ("nothing.txt", "")}, "nothing.txt cannot be read"),
    ],
)
def test_a_refused_project_says_why_and_keeps_the_brief(as_editor, given, refusal):
    given = {name: upload(*value) if isinstance(value, tuple) else value for name, value in given.items()}
    shown = words(as_editor.post(at("add"), {"flow": "brew", "brief": "A long brief", **given}))

    assert refusal in shown
    assert "A long brief" in shown
    assert not Run.objects.exists()


def test_a_stopped_run_says_why_and_its_remedy_works(newsroom, as_editor):
    newsroom.model.add_to_first_section("Prices fell by 93% [S1].")
    run = newsroom.run(budget_usd=0)
    assert "The budget is spent" in words(as_editor.get(at("change", run.pk)))
    as_editor.post(at("resume", run.pk), {"budget": "5"})
    assert "No worker is running" in words(as_editor.get(at("live", run.pk)))

    newsroom.drive(run)
    shown = words(as_editor.get(at("change", run.pk)))
    assert "Citation audit is still not satisfied" in shown
    assert "Prices fell by 93%" in shown
    assert "Manual Publish" not in shown
    refused = as_editor.post(at("send_back", run.pk), {"note": "November is missing.", "addresses": "notes.txt"})
    assert "November is missing." in words(refused)
    newsroom.model.script("Edits", [cut("93%")])
    as_editor.post(at("cut_claims", run.pk))

    assert newsroom.drive(run).status == Run.Status.COMPLETED
    assert "draft.md" in ZipFile(io.BytesIO(as_editor.get(at("export", run.pk)).content)).namelist()


def test_pausing_cancelling_and_resuming(newsroom, as_editor):
    run = newsroom.start()
    for move, status in [("pause", "paused"), ("cancel", "cancelled"), ("resume", "ready")]:
        as_editor.post(at(move, run.pk))
        assert Run.objects.get().status == status
    assert "Pause it before you retry" in words(as_editor.post(at("retry", run.pk), follow=True))


def test_a_brew_reads_as_a_page_and_its_recipe_starts_another(newsroom, as_editor):
    run = newsroom.run("brew", parameters={"type": "strategy"})
    overview = as_editor.get(at("change", run.pk))
    assert "<h2" in "".join(overview.context["blocks"])
    assert overview.context["why"] == "The result is ready to read, edit or publish."
    readable = words(as_editor.get(re.search(r'href="([^"]+)">Read the result', overview.text)[1]))
    assert "Recommendation A few words." in readable and '{ "' not in readable

    link = unescape(re.search(r'href="([^"]+)">Start another', overview.text)[1])
    assert f'<option value="{run.pk}" selected>' in as_editor.get(link).text
    as_editor.post(link, {"flow": "brew", "brief": "Heat pumps", "brew-recipe": run.pk})
    later = newsroom.drive(Run.objects.first())
    assert later.project.parameters == {"type": "strategy"}
    assert [recipe.run_id for recipe in recipes(1)] == [later.pk]


def test_markup_from_people_sources_and_models_stays_text_on_every_page(newsroom, as_admin):
    finding = {"problem": MARKUP, "repair": MARKUP, "paragraph": 2}
    draft = f"# {MARKUP}\n\n{MARKUP} [S1]\n\n![](https://example.org/pixel.png)"
    newsroom.model.usual |= {"text": draft, "first_draft": draft}
    newsroom.model.usual["Findings"] = {"summary": MARKUP, "findings": [finding]}
    run = newsroom.run("editorial", MARKUP, sources=[memo(0, text=MARKUP + " and so on")], web=False, pause_mode="none")
    as_admin.post(at("publish", run.pk), {"title": f'">{MARKUP}', "seen": seen(as_admin, run)})
    names = run.project.artifacts.values_list("name", flat=True)
    pages = [
        *(at(name, run.pk) for name in ("change", "sources", "publish", "force_publish", "history")),
        *(at(name, run.pk, artifact=each) for name in ("artifact", "edit", "versions") for each in names),
        *(at("stage", run.pk, stage.pk) for stage in run.stages.all()),
        *(at("call", run.pk, call.pk) for call in Call.objects.all()),
        *(at("source", run.pk, 1), at("changelist")),
    ]

    for response in [*map(as_admin.get, pages), as_admin.post(at("proof", run.pk), {"text": MARKUP})]:
        assert response.status_code == 200
        assert "&lt;script&gt;" in response.text
        assert not re.search(r'<script>alert|<img src=x|<img src="http', response.text), response.request


def test_a_stage_opens_to_its_inputs_memory_prompts_and_replies(newsroom, as_editor):
    add_entry("We write about storage.", "fact", pinned=True, by=as_editor.user)
    run = newsroom.run("editorial", preset="minimal", pause_mode="none", by=as_editor.user)
    stage = run.stages.get(step="first_draft")
    draft = run.deliverable().text

    shown = words(as_editor.get(at("stage", run.pk, stage.pk)))
    assert "Read topic_brief.md v1" in shown
    assert "We write about storage." in shown
    exchange = dict(as_editor.get(at("call", run.pk, stage.calls.first().pk)).context["parts"])
    assert "Battery storage" in exchange["Prompt"]
    assert exchange["Reply"].strip() == draft.strip()
    other = newsroom.start()
    assert "fixed when a stage starts" in words(as_editor.get(at("stage", other.pk, other.stages.get().pk)))
    assert as_editor.get(at("call", other.pk, stage.calls.first().pk)).status_code == 404


def test_a_set_time_says_what_it_waits_for(newsroom, as_editor):
    run = finished_essay(newsroom)
    later = {"time": "2099-05-01T09:00", "zone": "UTC"}
    past = as_editor.post(at("publish", run.pk), {"time": "2020-05-01T09:00", "seen": seen(as_editor, run)})
    assert "That time has passed" in words(past)

    as_editor.post(at("publish", run.pk), later | {"seen": seen(as_editor, run)})
    assert "it waits for an editor to publish it" in words(as_editor.get(at("change", run.pk)))
    as_editor.post(at("publish", run.pk), later | {"seen": seen(as_editor, run), "publish": ""})
    newsroom.drive(run)
    assert "The post goes out on 1 May 2099" in words(as_editor.get(at("change", run.pk)))
    Run.objects.update(publish_at=timezone.now() - timedelta(hours=1))
    assert "and waits for a worker" in words(as_editor.get(at("change", run.pk)))
    assert newsroom.posts == []

    as_editor.post(at("publish", run.pk), {"seen": seen(as_editor, run)})
    newsroom.drive(run)
    assert [post["title"] for post in newsroom.posts] == ["On storage"]


def test_nobody_publishes_a_text_or_saves_over_details_that_they_have_not_seen(newsroom, as_editor, client):
    run = finished_essay(newsroom, sources=[memo(0)])
    given = {"title": "My headline", "seen": seen(as_editor, run), "publish": ""}
    edit_artifact(run.pk, "draft_v1.md", ESSAY + "\nA late thought.", replaces=1, by=operator())

    refused = as_editor.post(at("publish", run.pk), given)
    assert "changed after you opened this page" in words(refused)
    assert "1 private document" in words(refused)
    assert 'value="My headline"' in refused.text
    assert Run.objects.get().status == Run.Status.COMPLETED
    as_editor.post(at("publish", run.pk), given | {"seen": refused.context["form"]["seen"].value()})
    newsroom.drive(run)

    as_editor.post(at("publish", run.pk), given | {"seen": seen(as_editor, run), "correction": "We erred."})
    post = newsroom.drive(run).publication
    assert (post.title, [each["note"] for each in post.corrections]) == ("My headline", ["We erred."])
    link = as_editor.post(at("share", run.pk), follow=True).context["link"]
    assert "A late thought." in client.get(link).text
    as_editor.post(at("unshare", run.pk))
    assert client.get(link).status_code == 404


def test_manual_publish_of_an_unaudited_version_offers_to_audit_it_first(newsroom, as_admin):
    run = newsroom.run("editorial", draft=ESSAY, pause_mode="none")
    page = as_admin.get(at("force_publish", run.pk))
    assert "This version has not been audited" in words(page)
    offered = page.context["form"].initial
    assert "This field is required" in words(as_admin.post(at("force_publish", run.pk), offered))

    as_admin.post(at("force_publish", run.pk), offered | {"reason": "It is ready."})
    newsroom.drive(run)
    overview = as_admin.get(at("change", run.pk))
    assert "Final audit Pass" in words(overview)
    assert ["Final audit" in picture for picture in overview.context["pictures"]] == [False, True]
    assert newsroom.posts == []
    as_admin.post(at("approve", run.pk), {"reason": "The audit is clean."})
    assert newsroom.drive(run).publication.title == "On storage"


def test_the_lists_make_as_many_queries_for_many_rows_as_for_few(as_editor):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for address in (at("changelist"), reverse("admin:pipeline_topic_changelist")):
                assert as_editor.get(address).status_code == 200
        return len(captured)

    fill(20, 1)
    with_few = queries()
    fill(60, 2)
    assert queries() == with_few
    found = as_editor.get(at("changelist", q="TIDAL", show="completed")).context["page"]
    assert {("tidal" in run.project.title, run.status) for run in found} == {(True, "completed")}
