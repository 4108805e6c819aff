from pathlib import Path

from pipeline.llm.settings import ModelSettings
from pipeline.models import Run
from pipeline.web.search.settings import SearchSettings
from tests.support.library import facts
from tests.support.model_server import api_error
from tests.support.newsroom import memo, verdicts_of

MEMOS = [memo(0), memo(1), memo(2)]
OUTAGE = api_error(529, "overloaded_error")


def test_with_no_model_a_labelled_digest_goes_to_the_preview(newsroom):
    newsroom.settings.MODELS, newsroom.settings.SEARCH = ModelSettings(), SearchSettings()

    run = newsroom.run(sources=MEMOS)

    post = Path(run.publication.path)
    assert (run.offline, run.status) == (True, Run.Status.COMPLETED)
    assert post.is_relative_to(newsroom.settings.PREVIEW_SITE.root)
    assert "Offline preview." in post.read_text()
    assert facts(1)[0] in post.read_text()
    assert not newsroom.settings.SITE.root.exists()


def test_offline_calls_no_model_and_gives_the_same_text_each_time(newsroom):
    first, second = (newsroom.run(offline=True, sources=MEMOS) for _ in range(2))

    assert first.deliverable().text == second.deliverable().text
    assert newsroom.server.received == []


def test_offline_the_gates_are_real(newsroom):
    short = [memo(number, text=" ".join(facts(number, 4))) for number in range(3)]

    run = newsroom.run(offline=True, sources=short)

    assert verdicts_of(run, "drafting") == ["FAIL"] * 3
    assert newsroom.send_back(run, sources=[memo(4), memo(5)]).status == Run.Status.COMPLETED


def test_offline_with_nothing_to_build_from_says_so(newsroom):
    run = newsroom.run(offline=True)

    assert run.status == Run.Status.NEEDS_EDITOR
    assert "add documents or set up search" in run.message


def test_a_japanese_digest_is_counted_and_checked(newsroom):
    def report(place):
        return "\n\n".join(
            f"{place}の蓄電池は第{n}区で夕方の需要を支え、{n + 100}メガワットの電力を送電網に供給した。"
            for n in range(60)
        )

    sources = [memo(number, text=report(place)) for number, place in enumerate(["北海道", "九州地方", "四国と中国"])]

    run = newsroom.run(brief="蓄電池と送電網", offline=True, sources=sources, parameters={"min_sources": 1})

    assert run.status == Run.Status.COMPLETED
    assert run.publication.title == "蓄電池と送電網"


def test_a_failed_model_is_never_replaced_unasked(newsroom):
    newsroom.model.usual["PeerReview"] = OUTAGE

    run = newsroom.run()

    assert (run.status, run.offline, run.publication) == (Run.Status.FAILED, False, None)

    run = newsroom.resume(run, offline=True)

    assert (run.status, run.publication.site, newsroom.posts) == (Run.Status.COMPLETED, "preview", [])


def test_a_workspace_may_go_offline_by_itself(newsroom):
    newsroom.configure("offline.on_model_failure", "true")
    newsroom.model.usual["PeerReview"] = OUTAGE
    another = newsroom.start()

    run = newsroom.run()

    assert (run.offline, run.publication.site, newsroom.posts) == (True, "preview", [])
    assert run.events.filter(kind="went_offline").count() == 1
    assert not Run.objects.get(pk=another.pk).offline
