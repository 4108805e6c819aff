"""Files and names as people really write them. Sources and posts have such tests beside their readers."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from pensieve.cli import given
from pensieve.environment import read_environment
from pipeline.actions.flows import find_flow, save_flow
from pipeline.actions.permissions import operator
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, compile_files
from pipeline.flows.configuration import Config, configured, parse_config, with_settings
from pipeline.flows.program import parse_program
from pipeline.models import Topic
from tests.api.callers import Caller
from tests.support.documents import pdf_bytes
from tests.support.people import signed_in

BLOG = builtin_flow("research-blog")
CONFIG = """
budget: {run: 2}
execution: {pause_mode: after_each_stage}
pipeline:
  peer_review: {model: haiku, effort: high, enabled: false}
parameters: {drafting: whole, min_words: 900}
"""
FLOW = """
name: My Own
deliverable: Write.md
pause_mode: after_each_stage
steps:
  Write:
    %s: work.md
    kind: %s
    model: %s
    tools: [%s]
    memory: %s
    gate: {%s: words > 1, %s: retry, max: 1}
"""
SAVED = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "on an old Mac": lambda text: text.replace("\n", "\r").encode(),
}


def test_settings_mean_the_same_in_any_case():
    def plan(text, preset):
        config = parse_config(text, "config.yaml", [BLOG])
        return configured(BLOG, config, {}, preset, {}), config.budget

    assert plan(CONFIG.upper(), "Supervised") == plan(CONFIG.title(), "SUPERVISED") == plan(CONFIG, "supervised")
    assert plan(with_settings(CONFIG.title(), {"budget.run": 7}), "")[1].run == 7
    assert configured(BLOG, Config(), {}, "", {"Min_Words": "900"}).values["min_words"] == 900
    program = parse_program(
        "---\nThresholds: {Min_Score: 8}\nSOURCES: {Block: [Example.COM]}\n---", "program.md", [BLOG]
    )
    assert configured(BLOG, Config(), program.thresholds, "", {}).values["min_score"] == 8
    assert program.sources.block == ("example.com",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("budget: {run: 1}\nBudget: {run: 2}", ":2: 'Budget' is given twice"), ("Budget:\n  Run: lots", ":2: budget.run")],
)
def test_a_fault_in_another_case_is_named_with_its_line(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_config(text, "config.yaml", [BLOG])


@pytest.mark.django_db
def test_a_flow_is_read_and_found_in_any_case_and_keeps_its_own_names():
    words = ("prompt", "agent", "opus", "web_search", "topics", "require", "else")
    plain, loud = ({"flow.yaml": FLOW % each, "work.md": "Work."} for each in (words, tuple(map(str.upper, words))))
    save_flow(loud, by=operator())

    assert find_flow("my own") == compile_files(plain) and find_flow("my-own").steps[0].name == "Write"
    assert given.flow_and_brief("Research Blog", "")[0] == BLOG


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_draft_and_an_env_file_read_the_same_however_they_were_saved(saved, tmp_path):
    (tmp_path / "Mon café 日本.MD").write_bytes(saved(draft := "# Café\n\n\tOne.\n"))
    lines = "# Mine\n\nexport pensieve_contact = 'a@example.com'\n\tPENSIEVE_SEARCH=Arxiv, Wikipedia  # Two\nOTHER=1\n"
    (tmp_path / ".env").write_bytes(saved(lines))

    read = read_environment(tmp_path)

    assert given.draft(tmp_path / "Mon café 日本.MD") == draft
    assert (read.pensieve_contact, read.pensieve_search) == ("a@example.com", ("arxiv", "wikipedia"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ANTHROPIC_API_KEY: hidden", ":3: Write this line as NAME=value"),
        ("set ANTHROPIC_API_KEY=hidden", ":3: Write this line"),
        ('ANTHROPIC_API_KEY="hidden', ":3: Write this line"),
        ("sk-hidden", ":3: Write this line"),
        ("ANTHROPIC_API_KEY=“hidden”", "curly quotes"),
        ("ANTROPIC_API_KEY=hidden", "Did you mean ANTHROPIC_API_KEY"),
        ("\0".join("BRAVE_API_KEY=hidden"), "not UTF-8"),
    ],
)
def test_no_line_of_an_env_file_is_passed_over_or_quoted(line, cause, tmp_path):
    (tmp_path / ".env").write_text(f"OTHER=1\n\n{line}\n")

    with pytest.raises(BadInput, match=cause) as raised:
        read_environment(tmp_path)
    assert "hidden" not in str(raised.value).lower()


def test_a_word_document_is_no_draft(tmp_path):
    with pytest.raises(BadInput, match="not Markdown or plain text"):
        given.draft(tmp_path / "Draft.DOCX")


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("pdf", "cause"),
    [(pdf_bytes([[]]), "scan"), (pdf_bytes([["Words."]], locked=True), "password")],
    ids=["scanned", "locked"],
)
def test_a_scanned_or_locked_upload_is_refused_by_name_at_the_desk_and_the_api(pdf, cause):
    form = {"title": "Storage", "tier": 2, "uploads": SimpleUploadedFile("Mon Rapport.PDF", pdf)}
    page = signed_in("researcher").post(reverse("admin:pipeline_topic_add"), form)
    reply = Caller("researcher").client.post("/api/v1/uploads", {"file": SimpleUploadedFile("Mon Rapport.PDF", pdf)})

    assert all(cause in each.text and "Mon Rapport.PDF" in each.text for each in (page, reply))
    assert reply.status_code == 422 and not Topic.objects.exists()
