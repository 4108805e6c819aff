"""An author hears of every fault that does not follow from another."""

import pytest

from pipeline.actions.flows import find_flow
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_paths, compile_files

SOUND = builtin_paths()["content-pipeline"].read_text()
UNKNOWN_STEP = ("researcher -> writer", "researcher -> writter", "Nothing is called 'writter'")
UNKNOWN_SOURCE = ("reviewer -> writer ", "reviwer -> writer ", "Nothing is called 'reviwer'")
WRONG_VERDICT = ("verdict == revise", "verdict == revize", "is never 'revize'")
WRONG_OUTPUT = ("verdict == approve", "verdikt == approve", "Nothing is called 'reviewer.verdikt'")
ENDLESS = ("verdict == reject, max 1", "verdict == reject", "has no end")
NO_CONDITION = ("verdict == approve", "verdict is approve", "is not a condition")


def faults(name, text):
    with pytest.raises(BadInput) as refusal:
        compile_files({name: text, "work.md": "Work."})
    return str(refusal.value).splitlines()


@pytest.mark.parametrize(
    "slips",
    [
        (UNKNOWN_STEP, WRONG_VERDICT, WRONG_OUTPUT),
        (UNKNOWN_SOURCE, WRONG_VERDICT, ENDLESS),
        (NO_CONDITION, WRONG_VERDICT, ENDLESS),
    ],
)
def test_a_topology_gets_one_line_for_each_slip_and_no_more(slips):
    text = SOUND
    for right, wrong, _ in slips:
        text = text.replace(right, wrong)

    said = faults("flow.at", text)

    assert [sum(words in line for line in said) for *_, words in slips] == [1, 1, 1]
    assert len(said) == 3


def test_an_unknown_step_in_yaml_hides_no_other_fault():
    steps = "  write: {prompt: work.md, writes: a.md, tools: serch, next: {to: nowhere, when: wrods > 1}}"

    said = faults("flow.yaml", f"name: mine\ndeliverable: a.md\nsteps:\n{steps}")

    assert [line.split("'")[1] for line in said] == ["wrods", "nowhere", "serch"]


@pytest.mark.parametrize("name", ["zzz", "chek", "publicaton"])
def test_only_flows_that_can_be_started_are_suggested(db, name):
    with pytest.raises(BadInput, match=r"Choose from: brew, content-pipeline, editorial, research-blog\.$"):
        find_flow(name)
