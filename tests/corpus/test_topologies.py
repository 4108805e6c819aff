"""The format's own example files, unchanged."""

import os
from pathlib import Path

import pytest

from pipeline.errors import BadInput
from pipeline.flows.catalog import load_flow
from tests.support.needs import missing
from tests.support.newsroom import steps
from tests.support.topologies import check_every_sequence_of_verdicts, write

pytestmark = pytest.mark.corpus

# What a line that cannot run begins with or holds. Each such line must be named, and no other.
CANNOT_RUN = (
    *("kind: external", "kind: git", "commands:", 'prompt: "prompts/', "scale {", "variants {", "batch {", "group "),
    *("mcp-servers: [", "on-fail: fallback", 'skip: "not', '"workspace/report.pdf"', " -x"),
    *("extract-doc]", "validate-output]", "merge-results]", "query-metrics]", "run-smoke-tests]", "check-health]"),
)


@pytest.fixture
def folder():
    if not os.environ.get("PENSIEVE_CORPUS"):
        missing("PENSIEVE_CORPUS does not name the folder of outside data.")
    return Path(os.environ["PENSIEVE_CORPUS"], "topologies")


def test_the_content_pipeline_runs_with_every_sequence_of_verdicts(newsroom, folder):
    flow = load_flow(folder / "content-pipeline.at")

    assert flow.notices == ()
    check_every_sequence_of_verdicts(newsroom, flow)


def test_the_simple_pipeline_runs_with_an_editor_for_its_script(newsroom, folder):
    flow = load_flow(folder / "simple-pipeline.at")
    newsroom.model.usual["writer"] = write

    run = newsroom.run(flow)

    assert any("scripts/check-quality.sh" in notice for notice in flow.notices)
    assert (run.halt_reason, steps(run)) == ("approval", ["researcher", "writer", "quality-check"])
    run = newsroom.approve(run)
    assert (run.status, run.deliverable().name) == ("completed", "workspace/draft.md")


@pytest.mark.parametrize("name", ["code-review.at", "data-processing.at", "kitchen-sink.at"])
def test_each_thing_that_cannot_run_is_named_with_its_line(folder, name):
    lines = dict(enumerate((folder / name).read_text().splitlines(), start=1))
    declarations = ("scripts:", "action ", "tool ")  # What only declares or defines a tool gets a notice.
    lines = {number: line for number, line in lines.items() if not line.strip().startswith(("#", *declarations))}

    with pytest.raises(BadInput) as raised:
        load_flow(folder / name)

    named = {int(problem.removeprefix(f"{folder / name}:").split(":")[0]) for problem in str(raised.value).splitlines()}
    assert named == {number for number, line in lines.items() if any(words in line for words in CANNOT_RUN)}
