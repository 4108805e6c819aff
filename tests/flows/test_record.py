"""What readers learn of how a post was checked, and what they must not."""

import json
import re
from functools import partial
from uuid import uuid4

import pytest
from django.urls import reverse

from memory.models import Entry, Status
from pipeline.actions.editing import edit_artifact
from pipeline.actions.overrides import publish_articles
from pipeline.actions.permissions import operator
from pipeline.actions.posts import Correction, correct_post, withdraw_post
from pipeline.actions.publishing import describe_post, publish_run
from pipeline.models import Artifact, Project
from pipeline.steps.posts.record import record_for
from publishing.article import Article
from publishing.site import Site
from tests.support.library import facts
from tests.support.newsroom import memo
from tests.support.people import signed_in
from tests.support.staff import edits, verdicts


def short_run(newsroom, **details):
    newsroom.model.usual["section"] = lambda asked: newsroom.model.section(asked, sentences=6)
    run = newsroom.run(parameters={"min_words": 0}, **details)
    assert run.stages.filter(step="publication").exists(), run.message
    return run


def record_of(newsroom, run):
    return json.loads(newsroom.settings.SITE.record_file(run.publication.slug).read_text())


def page_of(run):
    return signed_in("editor").get(reverse("blog-post", args=[run.publication.slug])).text


def test_each_citation_opens_to_the_evidence_for_its_own_sentence(newsroom):
    run = short_run(newsroom)

    record = record_of(newsroom, run)
    assert record["checked"] and not record["overrides"] and not record["written_by_people"]
    assert {check["name"]: check["passed"] for check in record["checks"]} == dict.fromkeys(
        ["citation_audit", "peer_review", "editorial_gate"], True
    )
    cards = re.findall(
        r'(\d{4})[^<]*<span class="unbroken"> <span class="citations"><button.*?<q>(.*?)</q>', page_of(run)
    )
    assert len(cards) == len(record["claims"]) == run.publication.markdown.count("[S")
    assert all(figure in quoted and "indeed" not in quoted for figure, quoted in cards)


def test_nothing_private_is_quoted_and_no_reason_is_given(newsroom):
    def talkative(asked):
        answer = verdicts(asked, lambda claim: "partial" if "doubtful" in claim else "supported")
        return {"verdicts": [each | {"note": f"Compare: {facts(5)[0]}"} for each in answer["verdicts"]]}

    newsroom.model.usual["Verdicts"] = talkative
    newsroom.model.script("SeamEdits", [edits(("insert_after", 2, "Battery storage is doubtful [S2]."))])
    run = short_run(newsroom, sources=[memo(5)], preset="supervised")
    vouch = run.project.vouches.create(identity="it", by=operator(), reason="My lawyer saw it")
    run.deliverable().claims.filter(verdict="partial").update(vouch=vouch)
    run = newsroom.approve(run, reason="Our lawyer agrees")

    record = record_of(newsroom, run)
    public = json.dumps(record) + page_of(run)
    assert [(each["kind"], each["step"]) for each in record["overrides"]] == [("approved", "publication")]
    assert {(each["verdict"], each["vouched"]) for each in record["claims"]} == {
        ("supported", False),
        ("partial", True),
    }
    assert "An editor vouched for 1 more." in record["summary"]
    assert {(claim["withheld"], bool(claim["evidence"])) for claim in record["claims"]} == {
        (True, False),
        (False, True),
    }
    for secret in [*facts(5), "lawyer", "/home/private", "Compare", "Read in full", str(newsroom.folder)]:
        assert secret not in public


def test_only_what_people_wrote_and_kept_is_named(newsroom):
    run = short_run(newsroom)
    draft, by = run.deliverable(), {"author": operator()}
    for added in ["We think *so* too.\n\nA secret aside.", "We think *so* too."]:
        edit = Artifact.objects.add_version(run.project_id, draft.name, f"{draft.text}\n\n{added}", written=added, **by)

    record = record_for(run.pk, edit)
    assert record.written_by_people == ("We think so too.",)
    assert not record.claims and not record.checks


def test_a_correction_asks_no_model_and_drops_the_verdict_of_what_changed(newsroom):
    run = short_run(newsroom)
    post, before, calls = run.publication, record_of(newsroom, run), len(newsroom.server.asked)
    figure = re.search(r"\d{4}", before["claims"][0]["text"])[0]

    body = "A new opening.\n\n" + post.markdown.replace(figure, "9999")
    correct_post(post.slug, Correction("A figure was wrong.", body), by=operator())

    after, page = record_of(newsroom, run), page_of(run)
    assert len(newsroom.server.asked) == calls
    assert [claim["text"] for claim in after["claims"]] == [claim["text"] for claim in before["claims"][1:]]
    assert (after["checked"], after["edited_since"], len(after["written_by_people"])) == (False, True, 2)
    assert page.count("popover role") == len(after["claims"]) and "A figure was wrong." in page
    assert newsroom.posts[0]["corrections"][0]["note"] == "A figure was wrong."
    assert "9999" in run.deliverable().text


def test_an_update_through_the_run_keeps_its_slug_and_is_checked_again(newsroom):
    run, by = short_run(newsroom, preset="supervised"), {"by": operator()}
    describe_post(run.pk, {"slug": "peaks"}, **by)
    run = newsroom.approve(run)
    edit_artifact(run.pk, "draft.md", f"{run.deliverable().text}\n\nWe think so too.", replaces=None, **by)
    describe_post(run.pk, {"slug": "too-late", "correction": "We added our view."}, **by)

    for _ in range(2):
        run = newsroom.drive(publish_run(run.pk, **by))

    record = record_of(newsroom, run)
    assert [(post["slug"], len(post["corrections"])) for post in newsroom.posts] == [("peaks", 1)]
    assert (record["checked"], record["written_by_people"]) == (True, ["We think so too."])
    assert [check["name"] for check in record["checks"]] == ["final_audit"]


@pytest.mark.parametrize(
    "change",
    [partial(withdraw_post, reason="It is wrong."), partial(correct_post, correction=Correction("It was wrong."))],
)
def test_what_was_learnt_from_a_faulty_post_waits_for_a_person(db, settings, tmp_path, change):
    settings.SITE = Site(tmp_path)
    [post] = publish_articles([("project:1", Article(title="Rain", body="Wet."))], by=operator(), reason="Imported")
    entry = Entry.objects.create(text="Rain is wet.", kind="fact", origin=post.key, status=Status.ACTIVE)

    change(post.slug, by=operator())

    entry.refresh_from_db()
    assert entry.status == Status.FLAGGED


def test_a_preview_shows_the_editors_labels_and_no_source_until_it_is_revoked(newsroom, client):
    run = short_run(newsroom, sources=[memo(5)], preset="supervised")
    project, token = Project.objects.filter(pk=run.project_id), uuid4()
    project.update(share_token=token, post_details={"title": "A <better> headline", "tags": ["peaks"]})

    response = client.get(reverse("preview", args=[token]))
    assert (response["X-Robots-Tag"], response["Referrer-Policy"]) == ("noindex, nofollow", "no-referrer")
    assert all(words in response.text for words in ("A &lt;better&gt; headline", "peaks", "memo F", "megawatt"))
    assert not any(fact in response.text for fact in facts(5))

    project.get().runs.update(offline=True)  # Such a draft is made of quotations.
    assert client.get(reverse("preview", args=[token])).status_code == 404

    project.get().runs.update(offline=False)
    project.update(share_token=None)
    assert client.get(reverse("preview", args=[token])).status_code == 404
