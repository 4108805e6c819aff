import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pipeline.models import Event
from tests.support.library import report_text, report_title
from tests.support.staff import decision, review

pytestmark = pytest.mark.usefixtures("short_articles")


def test_an_answer_to_one_gate_never_passes_the_next(newsroom, as_editor):
    newsroom.model.script("PeerReview", [review(5.5)] * 3)
    newsroom.model.script("EditorialDecision", [decision("revise")] * 2)
    run = newsroom.run()
    at = f"/admin/pipeline/run/{run.pk}/"
    assert run.message.startswith("Peer review stopped the run because the score is 5.5 and must be at least 6.")
    seen = re.search(r'data-opens="approve" name="stage" value="(\d+)"', as_editor.get(at).text)[1]
    run = newsroom.approve(run)

    for move, answer in {"approve": {"reason": "Good enough."}, "send-back": {"note": "Good enough."}}.items():
        refusal = as_editor.post(f"{at}{move}/", answer | {"stage": seen}).text
        assert "has moved on" in refusal and "Good enough." in refusal
    assert not run.events.filter(actor=as_editor.user).exists()

    as_editor.post(f"{at}approve/", {"reason": "Read.", "stage": run.stages.get(status="waiting").pk})
    assert run.events.get(actor=as_editor.user, kind=Event.Kind.APPROVED).subject == "editorial_gate"


def test_sources_alone_are_an_answer_and_the_draft_can_leave_with_them(newsroom, as_editor):
    run = newsroom.run(offline=True)
    at = f"/admin/pipeline/run/{run.pk}/"
    assert "a note that says what should change" in as_editor.post(f"{at}send-back/").text

    reports = [f"# {report_title(number)}\n\n{report_text(number)}" for number in range(3)]
    as_editor.post(f"{at}send-back/", {"uploads": [SimpleUploadedFile("a.md", each.encode()) for each in reports]})
    newsroom.drive(run)

    assert "The preview of" in as_editor.get(at).text
    download = as_editor.get(f"{at}artifacts/markdown/", {"artifact": "draft.md"})
    assert download["Content-Disposition"] == 'attachment; filename="draft.md"'
    assert f"## Sources\n\n- [S1] {report_title(0)}\n" in download.text


def test_a_stop_is_one_sentence_and_a_reviewer_is_quoted_once(newsroom, as_editor):
    newsroom.model.script("PeerReview", [review(5.5)] * 3)
    newsroom.model.script("EditorialDecision", [decision("reject")])
    run = newsroom.run()
    page = as_editor.get(f"/admin/pipeline/run/{run.pk}/")
    assert page.context["why"] == "Peer review stopped the run because the score is 5.5 and must be at least 6."
    assert "<p>Read in full.</p>" in page.text

    page = as_editor.get(f"/admin/pipeline/run/{newsroom.approve(run).pk}/")
    assert (page.context["headline"], page.context["why"]) == ("Rejected at Editorial gate", "")
    assert "<p>Weighed with care.</p>" in page.text
