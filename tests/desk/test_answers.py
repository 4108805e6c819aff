import re

from pipeline.models import Event
from tests.support.staff import decision, review


def test_an_answer_to_one_gate_never_passes_the_next(newsroom, as_editor):
    newsroom.model.script("PeerReview", [review(5.5)] * 3)
    newsroom.model.script("EditorialDecision", [decision("revise")] * 2)
    run = newsroom.run()
    at = f"/admin/pipeline/run/{run.pk}/"
    assert run.message.startswith(
        "Peer review has sent the work back as often as it may. It needs a score of at least 6."
    )
    seen = re.search(r'data-opens="approve" name="stage" value="(\d+)"', as_editor.get(at).text)[1]
    run = newsroom.approve(run)

    for move, answer in {"approve": {"reason": "Good enough."}, "send-back": {"note": "Good enough."}}.items():
        refusal = as_editor.post(f"{at}{move}/", answer | {"stage": seen}).text
        assert "has moved on" in refusal and "Good enough." in refusal
    assert not run.events.filter(actor=as_editor.user).exists()

    as_editor.post(f"{at}approve/", {"reason": "Read.", "stage": run.stages.get(status="waiting").pk})
    assert run.events.get(actor=as_editor.user, kind=Event.Kind.APPROVED).subject == "editorial_gate"
