"""A program does an editor's work."""

import io
import json
from zipfile import ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pensieve.api.catalog import CALLS
from pensieve.shapes import RunOut, UsageOut, with_details
from pipeline.models import Call, Run
from pipeline.models.rechecks import Finding, WatchedPage
from tests.api.callers import Caller
from tests.benchmarks.crowd import fill
from tests.support.library import facts, report_text

BLOG = {"flow": "research-blog", "brief": "Battery storage"}


def drive(newsroom, run_id):
    return newsroom.drive(Run.objects.get(pk=run_id))


def test_a_run_is_started_edited_approved_and_its_post_corrected(newsroom, editor, admin):
    newsroom.configure("blog.public", "true")
    started = editor("POST /runs", BLOG | {"preset": None}, gives=201)
    at = f"/runs/{started['id']}"
    first = editor(f"GET {at}/events")
    assert (started["status"], first["under_way"], first["items"][0]["actor"]) == ("ready", True, "editor")
    editor(f"POST {at}/approve", {"reason": "Too soon."}, gives=409)

    drive(newsroom, started["id"])
    later = editor(f"GET {at}/events?after={first['cursor']}")
    assert (later["items"][0]["kind"], later["items"][-1]["kind"]) == ("stage_finished", "needs_editor")
    assert not later["under_way"]
    assert editor(f"GET {at}/events?limit=1")["under_way"]
    assert editor(f"GET {at}/events?after={later['cursor']}")["items"] == []
    assert {"approve", "send-back"} <= (moves := set(editor(f"GET {at}/moves")["moves"]))
    assert {f"/runs/{{run_id}}/{move}" for move in moves} <= {call.path for call in CALLS.values()}

    earlier = editor(f"GET {at}")["stages"][0]["id"]
    assert "moved on" in editor(f"POST {at}/approve", {"reason": "Read.", "stage_id": earlier}, gives=409)["detail"]
    assert "needs a JSON body" in editor(f"POST {at}/approve", gives=422)["detail"]

    draft = editor(f"GET {at}/artifacts/draft.md")
    edit = {"name": "draft.md", "text": draft["text"] + "\nI think that this matters.\n", "replaces": draft["version"]}
    saved = editor(f"POST {at}/edit", edit)
    refused = editor(f"POST {at}/edit", edit | {"text": "Mine."}, gives=409)
    assert refused["current"] == {key: saved[key] for key in ("id", "name", "version", "text")}
    editor(f"POST {at}/lock", {"name": "draft.md", "version": saved["version"], "paragraph": 2})
    assert [each["locked"] for each in editor(f"GET /artifacts/{saved['id']}/paragraphs")["items"][:2]] == [False, True]
    editor(f"PUT {at}/post/details", {"title": "Stored power", "tags": ["grid"]})
    assert editor.client.get(editor(f"PUT {at}/post/preview")["preview_url"]).status_code == 200

    editor(f"POST {at}/resume")
    drive(newsroom, started["id"])
    editor(f"POST {at}/approve", {"reason": "I have read it."})
    run = drive(newsroom, started["id"])
    done = editor(f"GET {at}")
    assert done == json.loads(json.dumps(RunOut.of(run).model_dump()))  # As `--json` gives it.
    assert done["usage"] == UsageOut.of(Call.objects.filter(stage__run=run).spending()).model_dump()
    assert done["deliverable"]["text"] == run.deliverable().text
    assert done["publication"]["path"] == str(newsroom.settings.SITE.post_file("stored-power"))

    post = editor("GET /posts?tag=grid")["items"][0]
    correction = {"replaces": post["revision"], "title": "Stored energy", "note": "The title was wrong."}
    assert (
        editor("POST /posts/stored-power/correct", correction)["title"] == newsroom.posts[0]["title"] != post["title"]
    )
    editor("POST /posts/stored-power/correct", correction, gives=409)
    assert "status.json" in ZipFile(io.BytesIO(editor(f"GET {at}/export"))).namelist()

    reads = [
        call.path for call in CALLS.values() if call.method == "GET" and "{" not in call.path.replace("{run_id}", "")
    ]
    for path in (each.format(run_id=run.pk) for each in reads):
        assert str(newsroom.folder) not in str(admin(f"GET {path}")).replace(done["publication"]["path"], ""), path
    for things in ("artifacts", "reviews", "claims", "sources"):
        newest = editor(f"GET /{things}?run_id={run.pk}")["items"][0]
        assert newest.items() <= editor(f"GET /{things}/{newest['id']}").items()
        assert editor(f"GET /{things}?run_id={run.pk + 1}")["count"] == 0
    assert editor("GET /lab-log?step=drafting")["items"][0]["title"] == done["title"]

    page = WatchedPage.objects.create(key="gone", url=f"{newsroom.web.url}/gone", read_at=run.created_at)
    finding = Finding.objects.create(post=run.publication, page=page, kind="link", claims=["It stored power."])
    assert editor(f"POST /findings/{finding.pk}/dismiss", {"reason": "It has moved."})["slug"] == "stored-power"

    assert editor("POST /posts/stored-power/withdraw", {"reason": "Wrong."})["status"] == "withdrawn"
    assert newsroom.posts == []


def test_the_controls_and_overrides(newsroom, editor, admin):
    run_id = editor("POST /runs", BLOG | {"pause_mode": "after_each_stage"}, gives=201)["id"]
    at = f"/runs/{run_id}"
    editor(f"POST {at}/next", gives=409)
    assert editor(f"POST {at}/pause")["status"] == "paused"
    editor(f"POST {at}/next")
    assert drive(newsroom, run_id).stages.filter(status="done").count() == 1
    assert editor(f"POST {at}/retry")["status"] == "ready"
    assert editor(f"POST {at}/cancel")["status"] == "cancelled"
    admin(f"POST {at}/skip-review", {"reason": " "}, gives=422)
    admin(f"POST {at}/skip-review", {"reason": "It is urgent."})
    assert editor(f"POST {at}/all")["status"] == "ready"
    admin(f"POST {at}/force-publish", {"reason": "There is no draft."}, gives=409)
    assert admin(f"POST {at}/reject", {"reason": "Off topic."})["status"] == "rejected"
    assert editor("GET /events?actor=admin")["items"][0]["reason"] == "Off topic."


def test_a_researcher_injects_topics_with_sources_and_follows_only_those(newsroom, researcher, editor):
    file = SimpleUploadedFile("Café memo.txt", b"\xef\xbb\xbf" + report_text(5).replace("\n", "\r\n").encode())
    upload = researcher.client.post("/api/v1/uploads", {"file": file}).json()["upload"]
    sources = [
        {"upload": upload},
        f"{newsroom.web.url}/report-0",
        {"name": "a.md", "text": "# Notes\n\nMine.", "public": True},
    ]

    topic = researcher("POST /topics", {"title": "Batteries", "sources": sources}, gives=201)
    queued = researcher("POST /topics", {"title": "Later", "start": False}, gives=201)
    other = editor("POST /runs", BLOG, gives=201)

    held = editor(f"GET /sources?run_id={topic['run_id']}")["items"]
    assert [(each["title"], each["public"]) for each in held] == [
        ("Café memo", False),
        ("Northgate storage report", True),
        ("Notes", True),
    ]
    assert editor(f"POST /sources/{held[0]['id']}/make-public")["public"]
    assert [run["id"] for run in researcher("GET /runs?status=")["items"]] == [topic["run_id"]]
    researcher(f"GET /runs/{other['id']}", gives=404)
    assert (topic["run_status"], queued["run_id"]) == ("ready", None)
    assert editor("GET /topics?waiting=true")["items"] == [queued]
    assert editor(f"POST /topics/{queued['id']}/start", gives=201)["title"] == "Later"
    editor(f"DELETE /topics/{queued['id']}", gives=409)
    editor(f"POST /runs/{other['id']}/sources", {"sources": [{"upload": upload}]}, gives=422)  # It is someone else's.


def test_an_article_is_checked_and_a_claim_vouched_for(newsroom, editor):
    link = f"[report]({newsroom.web.url}/report-0)"
    text = f"# Storage\n\n{facts(0)[0][:-1]} ({link}).\n\nThe fleet lost 99 batteries in a fire ({link}).\n"
    started = editor("POST /checks", {"text": text, "offline": True}, gives=201)
    assert started["passed"] is None
    editor(f"GET /checks/{started['run_id']}/page", gives=409)

    drive(newsroom, started["run_id"])
    check = editor(f"GET /checks/{started['run_id']}")
    assert (check["passed"], check["pass_rate"]) == (False, 0.5)
    assert b"99 batteries" in editor(f"GET /checks/{started['run_id']}/page")
    assert editor(f"POST /claims/{check['claims'][1]['id']}/vouch", {"reason": "I saw it."})["vouched"]
    assert editor(f"GET /checks/{started['run_id']}")["pass_rate"] == 1

    at = f"/runs/{started['run_id']}"
    file = editor(f"GET {at}/artifacts/article.md")
    last = editor(f"GET /artifacts/{file['id']}/sentences")["items"][-1]
    spot = {"name": "article.md", "replaces": file["version"], "sentence": last["number"]}
    assert "It burned." in editor(f"POST {at}/reword", spot | {"markdown": "It burned."})["text"]
    editor(f"POST {at}/cut", spot, gives=409)
    cited = editor(f"POST {at}/cite", spot | {"replaces": file["version"] + 1, "source": 1})
    assert cited["text"].count("/report-0") == 2
    assert "burned" not in editor(f"POST {at}/cut", spot | {"replaces": cited["version"]})["text"]
    editor(f"POST {at}/audit", {"name": "article.md"})
    drive(newsroom, started["run_id"])
    assert len(editor(f"GET /checks/{started['run_id']}")["claims"]) == 1


def test_memory_is_tended_and_stays_personal(db, editor):
    other = Caller("editor", "second-editor")
    entry = editor("POST /memory/entries", {"text": "Spell out numbers.", "kind": "preference", "personal": True}, 201)
    other(f"GET /memory/entries/{entry['id']}", gives=404)
    editor(f"PATCH /memory/entries/{entry['id']}", {"personal": False, "pinned": True})
    assert other("GET /memory/entries?pinned=true")["count"] == 1

    note = editor("POST /memory/notes", {"kind": "voice", "text": "Plain."}, gives=201)
    change = {"replaces": note["version"], "text": "Dry."}
    assert other(f"PATCH /memory/notes/{note['id']}", change)["text"] == "Dry."
    editor(f"PATCH /memory/notes/{note['id']}", change, gives=409)
    archive = SimpleUploadedFile("memory.zip", editor("GET /memory/export"))
    editor(f"DELETE /memory/notes/{note['id']}", gives=204)
    assert editor.client.post("/api/v1/memory/import", {"file": archive}).status_code == 200
    assert editor("GET /memory/notes?kind=voice")["items"][0]["text"] == "Dry."


def test_an_admin_sets_flows_the_program_people_and_webhooks(db, admin, editor):
    files = admin("GET /flows/research-blog/files")["files"]
    admin("PUT /flows/mine", {"files": files})
    admin("PUT /flows/mine", {"files": files}, gives=422)  # It does not name the version that it would replace.
    assert editor("POST /runs", BLOG | {"flow": "mine"}, gives=201)["flow"] == "mine"
    admin("DELETE /flows/mine", gives=204)
    assert not {"mine", "check"} & {flow["name"] for flow in editor("GET /flows")["items"]}

    admin("PUT /program", {"text": "Write about grids."})
    assert editor("GET /program")["understood"]["priorities"] == "Write about grids."
    assert editor("POST /program/run-now", gives=201)["flow"] == "research-blog"
    assert admin("PUT /configuration", {"text": "budget: {run: 7}"})["understood"]["budget"]["run"] == 7

    hook = admin("POST /webhooks", {"name": "Chat", "url": "https://chat.invalid/private-part"}, gives=201)
    assert not any(part in str(admin("GET /webhooks")) for part in (hook["secret"], "private-part"))
    user = next(each for each in admin("GET /users")["items"] if each["username"] == "editor")
    admin(f"PUT /users/{user['id']}", {"role": "researcher", "email": "", "active": True})
    assert editor("GET /me") == {"username": "editor", "role": "researcher"}


def test_lists_are_paged_and_their_queries_do_not_grow(db, admin):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for path in ("runs", "projects", "artifacts", "topics", "posts", "events", "lab-log"):
                assert admin(f"GET /{path}")["items"]
            list(with_details(Run.objects.all()))
        return len(captured)

    fill(20, 2)
    admin("GET /me")
    with_few = queries()
    fill(25, 2, seed=2)
    assert queries() == with_few

    completed = list(Run.objects.filter(status="completed").values_list("pk", flat=True))
    page = admin("GET /runs?status=completed&limit=3&offset=2")
    assert ([run["id"] for run in page["items"]], page["count"]) == (completed[2:5], len(completed))
