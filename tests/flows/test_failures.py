"""A failure never looks like a result, and nothing finished is paid for twice."""

from collections import Counter

import pytest

from pipeline.flows.routing import Halt
from pipeline.llm.settings import ModelSettings
from pipeline.models import Call, Run
from tests.support.library import facts
from tests.support.model_server import Say, api_error
from tests.support.newsroom import memo
from tests.support.staff import edits, review

pytestmark = pytest.mark.usefixtures("short_articles")


def repeated_requests(newsroom):
    counts = Counter((asked.system, asked.prompt) for asked in newsroom.server.asked)
    return sum(count - 1 for count in counts.values())


def test_a_bad_key_stops_the_run_until_it_is_mended(newsroom):
    newsroom.change("MODELS", anthropic_api_key="sk-wrong")

    run = newsroom.run()

    assert (run.status, run.halt_reason) == (Run.Status.FAILED, Halt.MODEL_ERROR)
    assert "ANTHROPIC_API_KEY" in run.message
    assert "sk-wrong" not in run.message

    newsroom.change("MODELS", anthropic_api_key=newsroom.server.key)
    assert newsroom.resume(run).status == Run.Status.COMPLETED


def test_resuming_uses_the_model_that_is_configured_now(newsroom):
    newsroom.change("MODELS", strong="anthropic:claude-retired-1")
    run = newsroom.run()
    assert "PENSIEVE_MODEL" in run.message

    newsroom.change("MODELS", strong="")

    assert newsroom.resume(run).status == Run.Status.COMPLETED


def test_only_the_section_that_failed_is_written_again(newsroom):
    def refuse_the_third(asked):
        return Say(stop="refusal") if "Write section 3 " in asked.prompt else newsroom.model.section(asked)

    newsroom.model.script("section", [refuse_the_third] * 4)
    run = newsroom.run()
    assert (run.status, run.deliverable()) == (Run.Status.FAILED, None)

    run = newsroom.resume(run)

    assert run.status == Run.Status.COMPLETED
    assert repeated_requests(newsroom) == 1


def test_a_section_that_is_always_cut_off_is_never_published(newsroom):
    newsroom.model.usual["section"] = Say("The fleet stored", stop="max_tokens")

    run = newsroom.run()

    assert (run.status, run.deliverable()) == (Run.Status.FAILED, None)
    assert "cut off" in run.message


def test_bad_json_gets_one_repair_and_the_replies_are_kept(newsroom):
    newsroom.model.script("PeerReview", ["{}", "Still not what you asked for."])

    run = newsroom.run()

    assert run.status == Run.Status.FAILED
    assert "Still not what you asked for." in run.stages.last().calls.last().reply
    assert newsroom.resume(run).status == Run.Status.COMPLETED


def test_an_edit_of_a_paragraph_that_is_not_there_is_sent_back(newsroom):
    newsroom.model.script("SeamEdits", [edits(("delete", 999, ""))])

    run = newsroom.run()

    assert run.status == Run.Status.COMPLETED
    assert "there is no paragraph 999" in newsroom.model.asked["SeamEdits"][1].prompt


def test_evidence_is_cut_to_fit_a_small_context(newsroom):
    newsroom.server.context = 7000
    huge = "\n\n".join(" ".join(facts(number, 4)) for number in range(400))

    run = newsroom.run(web=False, sources=[memo(0, text=huge), memo(1), memo(2)])

    assert run.status == Run.Status.COMPLETED
    assert newsroom.server.refused
    bodies = [request.body for request in newsroom.server.received]
    assert len(bodies) == len(set(bodies))


def test_a_run_stops_at_its_budget_and_goes_on_with_a_larger_one(newsroom):
    run = newsroom.run(budget_usd=0.05)

    assert (run.status, run.halt_reason) == (Run.Status.NEEDS_EDITOR, Halt.BUDGET)
    assert newsroom.resume(run).halt_reason == Halt.BUDGET

    run = newsroom.resume(run, budget_usd=3)

    assert run.status == Run.Status.COMPLETED
    assert repeated_requests(newsroom) == 0


def test_a_month_has_a_budget_too(newsroom):
    newsroom.run()
    newsroom.configure("budget.month", "0.01")
    paid_for = len(newsroom.server.asked)

    run = newsroom.run()

    assert run.halt_reason == Halt.BUDGET
    assert "budget.month" in run.message
    assert len(newsroom.server.asked) == paid_for


def use_a_local_model(newsroom):
    local = {"openai_base_url": f"{newsroom.server.url}/v1", "openai_api_key": newsroom.server.key}
    newsroom.settings.MODELS = ModelSettings(**local, default="openai:my-own-model")
    newsroom.search_with_searxng()


def test_a_local_model_can_do_the_whole_job_at_an_unknown_price(newsroom):
    use_a_local_model(newsroom)

    run = newsroom.run()

    assert (run.status, newsroom.server.refused) == (Run.Status.COMPLETED, [])
    assert Call.objects.spending().cost_usd is None


def test_an_unknown_price_is_not_free(newsroom):
    use_a_local_model(newsroom)
    newsroom.configure("budget.run_tokens", "20000")
    newsroom.model.usual["PeerReview"] = review(1)

    run = newsroom.run()

    assert run.halt_reason == Halt.BUDGET
    assert "tokens of unknown price" in run.message


def test_a_passing_outage_leaves_no_mark(newsroom):
    newsroom.change("MODELS", retry_deadline=30)
    newsroom.model.script("ArticlePlan", [api_error(529, "overloaded_error")])
    newsroom.model.script("section", [Say("A broken start. " * 20, breaks="hangup")])

    run = newsroom.run()

    assert run.status == Run.Status.COMPLETED
    assert "A broken start" not in run.deliverable().text
