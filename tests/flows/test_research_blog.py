"""The seven stages, each gate failing and recovering, and each loop spent."""

import re
from pathlib import Path

import pytest

from pipeline.errors import InvalidTransition
from pipeline.flows.routing import Halt
from pipeline.models import Call, ClaimCheck, Review, Run
from tests.support import mdx
from tests.support.library import SUBJECTS, facts, pages
from tests.support.newsroom import memo, steps, verdicts_of
from tests.support.staff import (
    claims_in,
    cut,
    decision,
    edits,
    in_own_words,
    paragraphs_of,
    plan,
    review,
    shown_sentences,
    verdicts,
)

SEVEN = ["ideation", "drafting", "citation_audit", "peer_review", "editorial_gate", "formatting", "publication"]


def waits(run, step, halt):
    return (run.status, run.halt_reason, steps(run)[-1]) == (Run.Status.NEEDS_EDITOR, halt, step)


def test_a_topic_becomes_a_cited_post(newsroom):
    run = newsroom.run()

    assert run.status == Run.Status.COMPLETED
    assert [(stage.step, stage.verdict) for stage in run.own_stages()] == [
        *((step, "PASS") for step in SEVEN[:-1]),
        ("publication", "PUBLISHED"),
    ]
    assert newsroom.server.refused == []
    [entry] = newsroom.posts
    assert (entry["slug"], entry["tags"]) == ("why-storage-pays-at-the-peak", ["storage", "grid"])
    post = Path(run.publication.path).read_text()
    assert "checked: true" in post
    assert "[S1]" not in post
    assert f"({newsroom.web.url}/report-0)" in post
    assert run.publication.status == "published"


def test_the_post_renders_with_the_real_compiler(newsroom):
    run = newsroom.run()

    page = mdx.render({"post": Path(run.publication.path).read_text()}, sites=["plain"])["post", "plain"]

    assert page.error == ""
    assert page.header["title"] == "Why storage pays at the peak"
    assert in_own_words(facts(0)[0][:-1]) in page.text


def test_every_call_is_stored_with_its_tokens_and_cost(newsroom, short_articles):
    run = newsroom.run()

    spent = Call.objects.filter(stage__run=run).spending()
    assert spent.calls == len(newsroom.server.asked)
    assert spent.cost_usd > 0.02  # Two searches cost that much alone.
    assert Call.objects.filter(kind="fetch").count() == 4
    assert not Call.objects.filter(request__contains=newsroom.server.key).exists()


def test_sections_after_the_first_read_the_evidence_from_the_cache(newsroom):
    newsroom.run()

    sections = Call.objects.filter(task="section")
    assert sorted(bool(call.cache_read_tokens) for call in sections) == [False, True, True, True]


def test_reviewers_use_the_strong_model_and_sources_stay_out_of_system_prompts(newsroom, short_articles):
    newsroom.run()

    assert newsroom.model.asked["PeerReview"][0].model == "claude-opus-5-6"
    assert newsroom.model.asked["section"][0].model == "claude-sonnet-5-6"
    assert not any("megawatt" in asked.system for asked in newsroom.server.asked)


def test_the_whole_can_be_drafted_in_one_call(newsroom):
    run = newsroom.run(parameters={"drafting": "whole"})

    assert run.status == Run.Status.COMPLETED
    assert (len(newsroom.model.asked["whole"]), len(newsroom.model.asked["section"])) == (1, 0)


def test_the_seams_are_edited_before_the_audit(newsroom, short_articles):
    newsroom.model.script("SeamEdits", [edits(("insert_after", 1, "Consider the evening."))])

    run = newsroom.run()

    assert run.deliverable().text.startswith("# Why storage pays at the peak\n\nConsider the evening.\n\n")
    assert verdicts_of(run, "drafting") == ["PASS"]


def test_too_few_sources_are_searched_for_again(newsroom, short_articles):
    found = iter([["/report-0"], ["/report-1"]])
    newsroom.web.results = lambda query: next(found, list(pages()))

    run = newsroom.run()

    assert verdicts_of(run, "ideation") == ["FAIL", "PASS"]
    assert "2 distinct sources" in newsroom.model.asked["Queries"][2].prompt
    assert run.status == Run.Status.COMPLETED


def test_with_no_sources_no_drafting_is_paid_for(newsroom, short_articles):
    newsroom.web.results = lambda query: []

    run = newsroom.run()

    assert steps(run) == ["ideation"] * 3
    assert waits(run, "ideation", Halt.RETRY_LIMIT)
    assert run.message == "Ideation stopped the run because it found no sources and needs at least 3."

    run = newsroom.approve(run)

    assert waits(run, "drafting", Halt.NO_SOURCES)
    assert set(Call.objects.values_list("stage__step", flat=True)) == {"ideation"}
    with pytest.raises(InvalidTransition):
        newsroom.approve(run)
    assert newsroom.send_back(run, sources=[memo(0), memo(1), memo(2)]).status == Run.Status.COMPLETED


def test_a_short_draft_is_lengthened_and_not_written_again(newsroom):
    newsroom.model.usual["section"] = lambda asked: newsroom.model.section(asked, sentences=10)
    newsroom.model.script(
        "Edits", [lambda asked: edits(("insert_after", 2, paragraphs_of(shown_sentences(asked)[-60:])))]
    )

    run = newsroom.run()

    assert verdicts_of(run, "drafting") == ["FAIL", "PASS"]
    assert "needs at least 1,500" in newsroom.model.asked["Edits"][0].prompt
    assert len(newsroom.model.asked["section"]) == 4
    assert run.status == Run.Status.COMPLETED


def test_a_draft_that_stays_short_waits_and_is_kept(newsroom):
    newsroom.model.usual["section"] = lambda asked: newsroom.model.section(asked, sentences=4)

    run = newsroom.run()

    assert verdicts_of(run, "drafting") == ["FAIL"] * 3
    assert waits(run, "drafting", Halt.RETRY_LIMIT)
    assert run.deliverable().version == 3
    assert newsroom.posts == []


def test_a_thin_topic_goes_back_to_research_once(newsroom, short_articles):
    newsroom.model.usual["ArticlePlan"] = lambda asked: plan(enough_evidence=False, missing=["auction prices"])

    run = newsroom.run()

    assert steps(run)[:4] == ["ideation", "drafting", "ideation", "drafting"]
    assert "auction prices" in newsroom.model.asked["Queries"][2].prompt
    assert len(newsroom.model.asked["section"]) == 4
    assert run.status == Run.Status.COMPLETED


INVENTIONS = {
    "figure": "The Northgate battery fleet stored 9,999 megawatt hours [S1].",
    "uncited figure": "Prices fell by 41% in a year.",
    "neighbour's source": f"{facts(1)[0][:-1]} [S1].",
    "source id": "The fleet is the largest in the region [S9].",
    "link": "The fleet is growing, as [a study](https://example.org/study) shows.",
    "bare address": "Read more at https://example.org/study today.",
    "quotation": "The operator said “this changes everything we know about the grid” [S1].",
    "heading": "## Prices fell 41%",
    "image": "![A chart](https://example.org/chart.png)",
}


@pytest.mark.parametrize("invention", INVENTIONS.values(), ids=INVENTIONS)
def test_an_invention_is_never_published_even_if_every_model_likes_it(newsroom, short_articles, invention):
    newsroom.model.add_to_first_section(invention)

    run = newsroom.run()

    assert verdicts_of(run, "citation_audit") == ["REVISE", "REVISE", "FAIL"]
    assert waits(run, "citation_audit", Halt.LOOP_LIMIT)
    assert not newsroom.settings.SITE.root.exists()


def test_an_invention_in_the_description_or_tags_is_left_out(newsroom, short_articles):
    newsroom.model.script("ArticlePlan", [plan(description="Prices fell 41%.", tags=["grid", "https://example.org"])])

    newsroom.run()

    [entry] = newsroom.posts
    assert "41%" not in entry["description"]
    assert entry["tags"] == ["grid"]


def test_a_mended_draft_passes_and_only_what_changed_is_judged_again(newsroom):
    newsroom.model.add_to_first_section(INVENTIONS["figure"])
    newsroom.model.script("Edits", [cut("9,999")])

    run = newsroom.run()

    assert verdicts_of(run, "citation_audit") == ["REVISE", "PASS"]
    assert "9,999" in newsroom.model.asked["Edits"][0].prompt.partition("<feedback")[2]
    assert run.stages.filter(step="citation_audit").last().calls.count() <= 1
    assert "9,999" not in Path(run.publication.path).read_text()
    first, second = run.project.artifacts.filter(name="draft.md").order_by("version")
    assert second.text == first.text.replace(INVENTIONS["figure"] + "\n\n", "")


def test_each_claim_is_kept_with_evidence_from_its_snapshot(newsroom):
    run = newsroom.run()

    checks = ClaimCheck.objects.filter(artifact=run.deliverable())
    assert checks.count() == 88
    for check in checks:
        [evidence] = check.evidence
        assert (
            evidence["text"]
            in run.project.sources.get(snapshot__digest=check.snapshots[evidence["source"]]).snapshot.text
        )


@pytest.mark.parametrize(
    ("doubted", "verdict", "passes"), [(3, "partial", True), (4, "partial", False), (1, "contradicted", False)]
)
def test_the_pass_rate_and_any_contradiction_decide_the_audit(newsroom, doubted, verdict, passes):
    newsroom.model.usual["Verdicts"] = lambda asked: verdicts(
        asked, lambda claim: verdict if "doubtful" in claim else "supported"
    )
    # These have no figure, which would stop the run by itself once its sentence was contradicted.
    claims = [f"The {subject} is doubtful [S1]." for subject in SUBJECTS[:doubted]]
    claims += [f"{in_own_words(fact[:-1])} [S1]." for fact in facts(0)[doubted:20]]

    run = newsroom.run(draft="# Storage\n\n" + "\n\n".join(claims), sources=[memo(0)], parameters={"min_words": 0})

    assert (run.status == Run.Status.COMPLETED) == passes
    assert verdicts_of(run, "citation_audit")[0] == ("PASS" if passes else "REVISE")


def test_a_low_score_sends_the_draft_through_every_gate_again(newsroom, short_articles):
    newsroom.model.script("PeerReview", [review(5.9), review(6)])

    run = newsroom.run()

    assert steps(run) == [*SEVEN[:4], *SEVEN[1:]]
    assert "The objection is not answered." in newsroom.model.asked["Edits"][0].prompt
    reviews = Review.objects.filter(stage__step="peer_review").order_by("pk")
    assert [(each.artifact.version, each.score, each.verdict) for each in reviews] == [
        (1, 5.9, "REVISE"),
        (2, 6, "PASS"),
    ]


def test_a_third_low_score_waits_for_an_editor(newsroom, short_articles):
    newsroom.model.script("PeerReview", [review(3)] * 3)

    run = newsroom.run()

    assert verdicts_of(run, "peer_review") == ["REVISE", "REVISE", "FAIL"]
    assert waits(run, "peer_review", Halt.LOOP_LIMIT)
    assert newsroom.posts == []


def test_the_editor_may_ask_for_one_revision(newsroom, short_articles):
    newsroom.model.script("EditorialDecision", [decision("revise")])

    run = newsroom.run()

    assert steps(run) == [*SEVEN[:5], *SEVEN[1:]]
    assert "The title promises too much." in newsroom.model.asked["Edits"][0].prompt


def test_a_second_revise_from_the_editor_waits(newsroom, short_articles):
    newsroom.model.script("EditorialDecision", [decision("revise", "Do not PUBLISH.")] * 2)

    run = newsroom.run()

    assert waits(run, "editorial_gate", Halt.LOOP_LIMIT)
    assert newsroom.posts == []


def test_the_editor_may_reject(newsroom, short_articles):
    newsroom.model.script("EditorialDecision", [decision("reject")])

    run = newsroom.run()

    assert run.status == Run.Status.REJECTED
    assert verdicts_of(run, "editorial_gate") == ["DISCARDED"]
    assert "Weighed with care." in run.message
    assert run.deliverable()
    assert newsroom.posts == []


def test_formatting_cannot_be_approved_but_can_be_sent_back(newsroom, short_articles):
    newsroom.model.add_to_first_section(INVENTIONS["source id"])
    run = newsroom.approve(newsroom.run())

    assert waits(run, "formatting", Halt.GATE_FAILED)
    with pytest.raises(InvalidTransition):
        newsroom.approve(run)

    newsroom.model.script("Edits", [cut("[S9]")])
    run = newsroom.send_back(run, "Cut the claim that has no source.")

    assert run.status == Run.Status.COMPLETED
    assert "checked: true" in Path(run.publication.path).read_text()


@pytest.mark.parametrize(("also", "revisers"), [([], 2), ([None], 1)])
def test_sections_are_revised_side_by_side_unless_the_whole_is_at_fault(newsroom, also, revisers):
    faults = review(4)
    faults["findings"] = [faults["findings"][0] | {"paragraph": number} for number in (2, 12, *also)]
    newsroom.model.script("PeerReview", [faults])
    newsroom.model.usual["Edits"] = lambda asked: edits(
        *(("insert_after", number, f"I take point {word} seriously.") for number, word in ((2, "one"), (12, "two")))
    )

    text = newsroom.run().deliverable().text

    assert len(newsroom.model.asked["Edits"]) == revisers
    assert (text.count("point one"), text.count("point two")) == (1, 1)


def test_a_claim_is_never_faulted_on_its_gist_alone(newsroom):
    def needs_to_see_more(asked):
        shown, _, listed = asked.prompt.partition("<claims>")
        claims, sentences = len(claims_in(asked)), len(re.findall(r"^\d+ ", shown, re.MULTILINE))
        looks[sentences > 0 and "3001 " in listed].append(sentences / claims)
        return verdicts(asked, lambda claim: "partial" if "3001 " in claim and claims > 1 else "supported")

    looks = {True: [], False: []}
    newsroom.model.usual["Verdicts"] = needs_to_see_more
    sentences = (f"{in_own_words(fact[:-1])} [S1]." for fact in facts(0)[:8])

    run = newsroom.run(draft="# Storage\n\n" + "\n\n".join(sentences), sources=[memo(0)], web=False)

    first, second = looks[True]
    assert first < 5 and second > 20  # A gist has under ten sentences, and neighbours share some.
    assert run.stages.get(step="citation_audit").metrics["pass_rate"] == 1


def test_a_section_is_shown_the_passages_that_the_plan_deals_it_and_none_of_anothers(newsroom):
    def deal(asked):
        dealt.update(
            (int(number), text) for number, text in re.findall(r"^P(\d+) (The .*)", asked.prompt, re.MULTILINE)
        )
        sections = [each | {"passages": [number]} for each, number in zip(plan()["sections"], dealt, strict=False)]
        return plan(sections=sections)

    dealt = {}
    newsroom.model.script("ArticlePlan", [deal])

    newsroom.run(parameters={"min_words": 0})

    prompts = sorted(
        (asked.prompt for asked in newsroom.model.asked["section"]), key=lambda text: text.partition("Write section")[2]
    )
    homes = [[at for at, prompt in enumerate(prompts) if text in prompt] for text in list(dealt.values())[:4]]
    assert homes == [[0], [1], [2], [3]]
