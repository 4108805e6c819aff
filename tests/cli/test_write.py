"""The commands as a person types them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.library import report_text
from tests.support.staff import decision, review

SEVEN = ["ideation", "drafting", "citation_audit", "peer_review", "editorial_gate", "formatting", "publication"]


@pytest.fixture
def reports(shell):
    folder = shell.folder / "my reports"
    folder.mkdir()
    for number in range(3):
        (folder / f"report {number}.txt").write_text(report_text(number))
    return folder


@pytest.fixture
def staff(shell, stand_ins):
    shell.use_claude(stand_ins[1])
    return stand_ins[0]


def test_with_no_key_it_says_that_it_is_offline_and_writes_a_preview(shell, reports):
    done = shell("write", "Battery storage", "--source", reports)

    assert "Offline: no model is used" in done.stderr
    assert all(step in done.stderr for step in SEVEN)
    assert Path(done.stdout.strip()) == shell.home / "preview/content/research/notes/battery-storage.mdx"
    assert json.loads((shell.home / "preview/content/blog/en/posts.json").read_text())[0]["slug"] == "battery-storage"
    assert not (shell.home / "site").exists()


def test_the_sample_article_is_written_from_the_manual(shell):
    manual = Path(__file__).parents[2] / "docs"
    pages = [f"--public-source={manual / page}.md" for page in ("citations", "evidence", "sources")]

    run = shell.json("write", "How Pensieve checks citations", "--offline", "--no-web", *pages)

    assert (run["status"], run["publication"]["checked"]) == ("completed", True)


def test_a_key_alone_searches_writes_and_publishes(shell, staff):
    run = shell.json("write", "Battery storage")

    assert (run["status"], run["halt_reason"], run["offline"]) == ("completed", None, False)
    assert [stage["step"] for stage in run["stages"]] == SEVEN
    assert run["deliverable"]["name"] == "draft.md"
    assert Path(run["publication"]["path"]).is_relative_to(shell.home / "site")
    assert run["usage"]["calls"] == sum(map(len, staff.asked.values()))
    assert shell.json("runs") == [run]


def test_a_waiting_run_exits_3_and_is_answered_from_the_terminal(shell, staff):
    staff.script("EditorialDecision", [decision("revise")] * 3)

    waiting = shell("write", "Battery storage", exits=3)

    assert "pensieve approve 1 --reason" in waiting.stderr
    assert shell("show", 1, "draft.md").stdout.startswith("# Why storage pays")
    shell("resume", 1, exits=3)
    shell("send-back", 1, "--note", "November is missing", exits=3)
    seen = waiting.stderr.split("--stage ")[1].split()[0]
    assert "moved on" in shell("approve", 1, "--reason", "Of the first draft", "--stage", seen, exits=2).stderr
    assert shell.json("approve", 1, "--reason", "Good enough")["status"] == "completed"
    assert "not waiting" in shell("approve", 1, "--reason", "Again", exits=2).stderr


def test_a_rejection_exits_1(shell, staff):
    staff.script("EditorialDecision", [decision("reject")])

    assert shell.json("write", "Battery storage", exits=1)["status"] == "rejected"


def test_a_bad_key_gives_one_message_and_the_run_goes_on_once_it_is_mended(shell, staff):
    key = shell.env.pop("ANTHROPIC_API_KEY")
    (shell.home / ".env").write_text("ANTHROPIC_API_KEY=sk-wrong\n")

    failed = shell("write", "Battery storage", exits=1)

    assert failed.stderr.count("ANTHROPIC_API_KEY") == 1
    assert "sk-wrong" not in failed.stderr
    (shell.home / ".env").write_bytes(f'\ufeff# Mine\r\nexport anthropic_api_key = "{key}"\r\n'.encode())
    assert shell.json("resume", 1)["status"] == "completed"


def test_an_unwritable_site_gives_one_message_and_loses_nothing(shell, staff):
    shell("config", "set", "memory.enabled", "false")
    (shell.folder / "blocked").write_text("")
    shell.env["PENSIEVE_SITE_DIR"] = str(shell.folder / "blocked")

    failed = shell("write", "Battery storage", exits=1)
    paid_for = sum(map(len, staff.asked.values()))

    assert failed.stderr.count("Cannot write") == 1
    (shell.folder / "blocked").unlink()
    assert shell.json("resume", 1)["publication"]
    assert sum(map(len, staff.asked.values())) == paid_for


def test_the_terminal_takes_no_commands_from_a_model(shell, staff):
    staff.script("PeerReview", [review(8) | {"summary": "\x1b]0;owned\x07[bold]Fine."}])

    done = shell("write", "Battery storage")

    assert "[bold]Fine." in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["write", "T", "--source", "missing.txt"], "missing.txt does not exist"),
        (["write", "T", "--source", "broken.pdf"], "broken.pdf cannot be read"),
        (["write", "T", "--source", "http://127.0.0.1:9/"], "Cannot use http://127.0.0.1:9/"),
        (["write", "T", "--flow", "reserch-blog"], "Did you mean 'research-blog'?"),
        (["write", "T", "--set", "min_word=3"], "Did you mean 'min_words'?"),
        (["write", "T", "--budget", "-1"], "not a budget"),
        (["resume", "7"], "There is no run 7"),
        (["config", "set", "budget.runs", "3"], "Did you mean 'run'?"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_starts_nothing(shell, arguments, message):
    (shell.folder / "broken.pdf").write_bytes(b"%PDF-1.7 and then nothing")

    done = shell(*arguments, exits=2)

    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert shell.python("from pipeline.models import Run; print(Run.objects.count())") == "0"


@pytest.mark.parametrize(
    ("variable", "value", "status"),
    [
        ("PENSIEVE_MAX_CALLS", "many", 2),
        ("DATABASE_URL", "nonsense", 2),
        ("DATABASE_URL", "postgres://127.0.0.1:9/db", 1),
    ],
)
def test_a_bad_variable_is_named(shell, variable, value, status):
    shell.env[variable] = value

    assert variable in shell("runs", exits=status).stderr


def test_help_loads_nothing_heavy():
    code = "import sys, pensieve.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert not {"django", "anthropic", "pydantic", "httpx2", "rich"} & set(loaded)
