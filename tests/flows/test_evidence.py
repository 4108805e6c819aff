"""The audit as an editor meets it: links, vouches, second audits, the fact check, and the commands."""

import json
from contextlib import nullcontext

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from typer.testing import CliRunner

from pensieve.cli.commands import app
from pipeline.actions.checking import start_check
from pipeline.actions.claims import vouch, withdraw_vouch
from pipeline.actions.controls import retry_stage
from pipeline.actions.editing import edit_artifact
from pipeline.actions.permissions import operator
from pipeline.errors import InvalidTransition
from pipeline.models import ClaimCheck, Run
from pipeline.reports.result import CheckOut
from tests.support.library import facts, report_title
from tests.support.newsroom import memo
from tests.support.staff import claims_in, in_own_words, verdicts

FLOW = """
name: audited
deliverable: draft.md
own_draft: {name: draft.md, replaces: [write]}
steps:
  write: {prompt: work.md, writes: draft.md}
  audit:
    kind: audit
    reads: draft.md
    writes: audit.md
    find_sources: %s
    gate: {require: [pass_rate >= 1, unretrieved == 0, unconfirmed == 0, borrowed == 0]}
  sign: {kind: human}
"""


def told(report, line, cite=None):
    """A fact of one of the stand-in reports, faithfully, with a citation."""
    return f"{in_own_words(facts(report)[line][:-1])}{f' {cite}' if cite else ''}."


def written_by_a_model(newsroom, text, *, find_sources=False, **details):
    newsroom.model.script("text", [text])
    return newsroom.run(newsroom.flow(FLOW % find_sources), **details)


def claims(run):
    return CheckOut.of(run).claims


def judged(newsroom):
    return len(newsroom.model.asked["Verdicts"])


@pytest.fixture
def pensieve(newsroom, monkeypatch, tmp_path):
    """The real commands, on the test's own database."""
    monkeypatch.setattr("pensieve.workspace.open_workspace", nullcontext)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_a_persons_link_is_fetched_and_a_models_never_is(newsroom):
    url = newsroom.web.url
    text = "\n\n".join(
        told(number, 0, f"([source]({url}/{path}))") for number, path in enumerate(["report-0", "report-1", "gone"])
    )

    run = written_by_a_model(newsroom, text, brief=f"Storage. Use {url}/report-0 and [this]({url}/gone).")

    assert [claim.verdict for claim in claims(run)] == ["supported", "unreachable", "unreachable"]
    assert sorted(set(newsroom.web.paths) - {"/robots.txt"}) == ["/gone", "/report-0"]
    assert "404" in claims(run)[2].note


def test_with_the_web_off_not_even_a_persons_link_is_fetched(newsroom):
    run = newsroom.run(
        newsroom.flow(FLOW % False), draft=told(0, 0, f"([source]({newsroom.web.url}/report-0))"), web=False
    )

    assert "may not use the web" in claims(run)[0].note
    assert newsroom.web.paths == []


def test_borrowed_wording_is_reported_so_that_it_can_be_mended(newsroom):
    run = written_by_a_model(newsroom, f"{facts(0)[0][:-1]} [S1].", sources=[memo(0)])

    report = run.project.newest(["audit.md"]).text
    assert run.status == Run.Status.NEEDS_EDITOR
    assert report.startswith("1 of 1 claim supported (100%); 1 in a source's words")
    assert f"- ¶1, borrowed: {facts(0)[0]}\n  - “{facts(0)[0][:-1]}” is S1's own wording." in report


def test_a_vouch_holds_for_the_exact_sentence_and_can_be_taken_back(newsroom):
    text = f"{told(0, 0, '[S1]')}\n\nThe fleet employs 77 people [S1].\n"
    run = written_by_a_model(newsroom, text, sources=[memo(0)])
    good, bad = claims(run)
    with pytest.raises(PermissionDenied):
        vouch(bad.id, by=User.objects.create(username="researcher"), reason="I know.")
    with pytest.raises(InvalidTransition, match="needs no vouching"):
        vouch(good.id, by=operator(), reason="I know.")

    assert vouch(bad.id, by=operator(), reason="I counted them.").vouched
    run = newsroom.resume(run)

    audit = run.stages.filter(step="audit").last()
    assert (audit.verdict, audit.metrics["pass_rate"], audit.metrics["vouched"]) == ("PASS", 1, 1)
    assert audit.claims.last().vouch.reason == "I counted them."
    assert judged(newsroom) == 1

    withdraw_vouch(bad.id, by=operator())
    run = newsroom.resume(run)
    assert run.stages.filter(step="audit").last().verdict == "FAIL"

    vouch(claims(run)[1].id, by=operator(), reason="I counted again.")
    edit_artifact(run.pk, "draft.md", text.replace("77", "78"), replaces=None, by=operator())
    assert claims(newsroom.resume(run))[1].is_problem


def test_only_what_changed_is_judged_again_and_a_typo_not_at_all(newsroom):
    sentences = [told(number % 3, number, f"[S{number % 3 + 1}]") for number in range(30)]
    text = " ".join(sentences).replace("megawatt", "megawat", 1)
    run = written_by_a_model(newsroom, text, sources=[memo(0), memo(1), memo(2)])

    def calls_after_editing(old, new):
        nonlocal text, run
        text, before = text.replace(old, new, 1), judged(newsroom)
        edit_artifact(run.pk, "draft.md", text, replaces=None, by=operator())
        run = newsroom.resume(run)
        assert [claim.verdict for claim in claims(run)] == ["supported"] * 30
        return judged(newsroom) - before

    assert judged(newsroom) > 1
    assert calls_after_editing("megawat ", "megawatt ") == 0
    assert calls_after_editing(sentences[7], sentences[7].replace("indeed", "in fact")) == 1
    assert len(claims_in(newsroom.model.asked["Verdicts"][-1])) == 2  # It is the next one's context.


def test_the_fact_check_finds_what_would_carry_or_contradicts_a_claim(newsroom):
    wrong = told(2, 5).replace("3205", "9999")
    newsroom.model.usual["Verdicts"] = lambda asked: verdicts(
        asked, lambda claim: "contradicted" if "9999" in claim else "supported"
    )
    newsroom.web.results = lambda query: ["/report-1", "/gone"] if "3100" in query else ["/report-2"]

    run = written_by_a_model(newsroom, f"{told(1, 0)}\n\n{wrong}", find_sources=True)

    carried, contradicted = claims(run)
    assert [(lead.title, lead.carries) for lead in carried.leads] == [(report_title(1), True)]
    assert (report_title(2), False) in [(lead.title, lead.carries) for lead in contradicted.leads]
    assert run.project.sources.get(number=int(carried.leads[0].source[1:])).url.endswith("/report-1")
    assert f"would carry it: {facts(1)[0]}" in run.project.newest(["audit.md"]).text

    asked = len(newsroom.server.asked)
    again = newsroom.drive(retry_stage(run.pk, by=operator()))
    assert (claims(again)[0].leads, len(newsroom.server.asked)) == (carried.leads, asked)


def test_with_no_search_the_fact_check_looks_in_the_projects_sources_and_says_so(newsroom):
    run = written_by_a_model(newsroom, told(1, 0), find_sources=True, sources=[memo(0), memo(1)], web=False)

    assert [lead.source for lead in claims(run)[0].leads] == ["S2"]
    assert "only in the project's sources, with no search" in run.project.newest(["audit.md"]).text


def test_an_essay_passes_a_check_even_before_a_judge_that_supports_everything(newsroom):
    newsroom.model.usual["Verdicts"] = {"verdicts": [{"claim": 1, "evidence": [], "note": "", "verdict": "supported"}]}

    run = newsroom.drive(start_check("I baked 41,000 loaves last year.\n\nSmall shops matter.", by=operator()))

    result = CheckOut.of(run)
    assert (run.status, result.passed, result.pass_rate) == (Run.Status.COMPLETED, True, 1)
    assert result.summary.startswith("No sentence needs a source")
    assert [stage.step for stage in run.stages.all()] == ["citation_audit"]


def test_check_reads_every_style_of_citation_and_reports_in_three_forms(newsroom, pensieve, tmp_path):
    url = newsroom.web.url
    newsroom.web.pages["/again"] = newsroom.web.pages["/report-0"]
    (tmp_path / "post.md").write_text(
        f"---\ntitle: Storage <script>\n---\n\n{told(0, 0, f'([a]({url}/report-0))')}\n\n"
        f"{told(1, 0, '([b][b])')}\n\n"
        f"{told(2, 0, '[^c]')}\n\n{told(3, 0, '[1]').replace('3300', '3399')}\n\n"
        f"{told(0, 1, f'([d]({url}/again))')}\n\n"
        f"It closed [2].\n\n{told(0, 2, '[S1]')}\n\n[b]: {url}/report-1\n\n[^c]: {url}/report-2\n\n"
        f"## References\n\n1. {url}/report-3\n2. {url}/gone\n"
    )

    report = pensieve("check", "post.md", "--html", "page.html")
    result = json.loads(pensieve("check", "post.md", "--json").stdout)

    assert report.exit_code == 1
    assert report.stdout.startswith("post.md:11: unsupported")
    assert "Did not pass. 4 of 7 claims supported" in report.stdout
    assert [(each["line"], each["verdict"], each["sources"]) for each in result["claims"]] == [
        (5, "supported", [f"{url}/report-0"]),
        (7, "supported", [f"{url}/report-1"]),
        (9, "supported", [f"{url}/report-2"]),
        (11, "unsupported", [f"{url}/report-3"]),
        (13, "supported", [f"{url}/again"]),
        (15, "unreachable", [f"{url}/gone"]),
        (17, "unreachable", ["S1"]),
    ]
    assert (result["pass_rate"], result["claims"][0]["evidence"]) == (4 / 7, [facts(0)[0]])
    page = (tmp_path / "page.html").read_text()
    assert page.index("Source unreachable") < page.index(f"<strong>{facts(0)[0]}</strong>")
    assert "<script" not in page
    assert page.count('id="text-') == 7


def test_check_finds_supplied_files_by_link_or_title_and_reads_no_other(pensieve, tmp_path):
    (tmp_path / "notes.txt").write_text(facts(0)[0])
    (tmp_path / "Winter grid report.txt").write_text(facts(1)[0])
    (tmp_path / "secret.txt").write_text(facts(2)[0])
    (tmp_path / "post.md").write_text(
        f"It says “{facts(0)[0]}” ([notes](./notes.txt))\n\nIt says “{facts(1)[0]}” [1]\n\n"
        f"{told(2, 0, '([x](secret.txt))')}\n\n## References\n\n1. The operator, Winter Grid Report, 2020.\n"
    )

    done = pensieve("check", "post.md", "--json", "--source", "notes.txt", "--source", "Winter grid report.txt")

    result = json.loads(done.stdout)
    assert [each["verdict"] for each in result["claims"]] == ["supported", "supported", "uncited"]
    assert len(result["sources"]) == 2


def test_check_exits_with_0_on_a_pass_and_2_on_bad_input(newsroom, pensieve, tmp_path):
    (tmp_path / "good.md").write_text(f"[The report]({newsroom.web.url}/report-0) says: “{facts(0)[0]}”")
    (tmp_path / "bare.md").write_text("# Only a heading\n")
    (tmp_path / "open.md").write_text("---\ntitle: Never closed\n\nText.\n")

    assert pensieve("check", "good.md", "--offline").exit_code == 0
    for words in (
        ["missing.md"],
        ["bare.md"],
        ["open.md"],
        ["good.md", "--html", "no/page.html"],
        ["good.md", "--html", "good.md"],
    ):
        assert pensieve("check", *words).exit_code == 2
    assert (Run.objects.count(), judged(newsroom)) == (1, 0)


def test_a_check_that_could_not_be_made_does_not_look_like_a_result(newsroom, pensieve, tmp_path):
    (tmp_path / "post.md").write_text(told(0, 0, f"([a]({newsroom.web.url}/report-0))"))

    done = pensieve("check", "post.md", "--json", "--budget", "0")

    assert (done.exit_code, json.loads(done.stdout)["passed"]) == (3, None)


def test_vouching_at_the_command_line_turns_a_check(pensieve, tmp_path):
    (tmp_path / "post.md").write_text("The trade shrank by 41%.")
    run_id = json.loads(pensieve("check", "post.md", "--json").stdout)["run_id"]

    pensieve("vouch", ClaimCheck.objects.get().pk, "--reason", "It is in print.")

    assert "Passed. 0 of 1 claim supported (100% pass); 1 more vouched for" in pensieve("claims", run_id).stdout


def test_judge_scores_a_model_beside_the_offline_judge(pensieve, tmp_path):
    source = facts(0)[0]
    labelled = [(source, "supported"), (told(0, 0).replace("indeed", "as it were"), "supported")]
    labelled += [(source.replace("3000", "3900"), "unsupported"), ("The Northgate site burnt down.", "partial")]
    rows = [json.dumps({"claim": claim, "source_text": source, "label": label}) for claim, label in labelled]
    (tmp_path / "claims.jsonl").write_text("\n".join(rows))
    (tmp_path / "bad.jsonl").write_text(f"{rows[0]}\n{rows[1].replace('supported', 'maybe')}")

    model, offline = json.loads(pensieve("judge", "claims.jsonl", "--model", "haiku", "--offline", "--json").stdout)

    assert (model["balanced_accuracy"], model["false_accepts"], model["judge_alone"]["false_accepts"]) == (0.75, 1, 2)
    assert (offline["false_accepts"], offline["false_rejects"], offline["calls"]) == (0, 1, 0)
    assert model["input_tokens"] > 0
    assert "bad.jsonl:2: label" in pensieve("judge", "bad.jsonl").stderr
    assert pensieve("judge", "claims.jsonl", "--budget", "0").exit_code == 1
