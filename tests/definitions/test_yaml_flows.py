import random
from collections import Counter

import pytest

from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, builtin_paths, load_flow
from pipeline.flows.flow import ENDS, Flow
from pipeline.flows.routing import Halt, edges_to_follow

OPENING = "name: mine\ndeliverable: write.md\nsteps:\n  write:\n    prompt: work.md\n"
SCHEMA = '{"type": "object", "properties": {"verdict": {"enum": ["yes", "no"]}, "score": {"type": "number"}}}'
CHECK = "  check:\n    prompt: work.md\n    output: check.json\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"work.md": "Work.", "check.json": SCHEMA, "odd.md": "{{ nobody }}", "broken.md": "\n{% if %}"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def load(text):
        (tmp_path / "flow.yaml").write_bytes(text.encode())
        return load_flow((tmp_path / "flow.yaml").relative_to(tmp_path))

    return load


@pytest.mark.parametrize("name", builtin_paths())
def test_a_built_in_flow_survives_being_frozen(name):
    flow = builtin_flow(name)

    assert Flow.model_validate_json(flow.model_dump_json()) == flow
    assert flow.name == name


def test_a_file_from_windows_is_the_same_flow(load):
    assert load("\ufeff" + (OPENING + CHECK).replace("\n", "\r\n")) == load(OPENING + CHECK)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("    promt: x\n", "flow.yaml:6: Unknown key 'steps.write.promt'. Did you mean 'prompt'?"),
        ("    prompt: again.md\n", "flow.yaml:6: 'prompt' is given twice"),
        ("\tnext: done\n", "flow.yaml:6: This is not valid YAML: indent with spaces"),
        ("    kind: agnet\n", "flow.yaml:6: Unknown kind 'agnet'. Did you mean 'agent'?"),
        ("    next: write\n", "flow.yaml:6: The loop from 'write' to 'write' has no end"),
        ("    next: done\n" + CHECK, "flow.yaml:7: Nothing leads to 'check'"),
        ("  two: {prompt: work.md, writes: ../out.md}\n", "flow.yaml:6: '../out.md' cannot name an artifact"),
        ("  two: {prompt: work.md, writes: topic.md}\n", "flow.yaml:6: Pensieve keeps a file of its own"),
        ("  a/b: {prompt: work.md}\n", "flow.yaml:6: 'a/b' cannot name a step"),
        ("    tools: [bash]\n", "flow.yaml:4: There is no tool 'bash'"),
        ("    reads: notes.md\n", "reads 'notes.md', which no earlier step writes"),
        (
            "    gate: {require: words > 3 and true}\n",
            "flow.yaml:6: steps.write.gate.require.0: 'words > 3 and true' is not",
        ),
        ("    gate: {require: words > $least}\n", "Nothing is called '$least' here"),
        (CHECK + "    gate: {require: scor > 3}\n", "Nothing is called 'scor' here. Did you mean 'score'?"),
        (CHECK + "    gate: {require: verdict == yep}\n", "'verdict' is never 'yep'. Did you mean 'yes'?"),
        (
            CHECK + "    gate: {require: score > 3, else: write}\n",
            "flow.yaml:9: The loop from 'check' to 'write' has no end",
        ),
        (CHECK + "    next: [done, {to: write, when: score < 3, max: 2}]\n", "a spent loop would pass unnoticed"),
        ("  two: {prompt: ../flow.md}\n", "There is no file '../flow.md'"),
        ("  two: {prompt: /etc/passwd}\n", "There is no file '/etc/passwd'"),
        ("  two: {prompt: odd.md}\n", "odd.md uses 'nobody', which is not a parameter"),
        ("  two: {prompt: broken.md}\n", "flow.yaml:6: broken.md:2:"),
        ("presets:\n  fast: {overrides: {wrte: {enabled: false}}}\n", "In the preset 'fast'"),
    ],
)
def test_a_fault_is_named_with_its_line(load, rest, message):
    with pytest.raises(BadInput) as raised:
        load(OPENING + rest)

    assert message in str(raised.value)


def test_every_random_flow_that_validates_ends(load):
    valid = 0
    for seed in range(150):
        draw = random.Random(seed)
        names = ["write", "a", "b", "c"]

        def route(draw=draw, names=names):
            limit = draw.choice(["", ", max: 1", ", max: 2"])
            return f"{{to: {draw.choice([*names, 'done'])}, when: verdict == {draw.choice(['yes', 'no'])}{limit}}}"

        text = "".join(
            f"  {name}: {{prompt: work.md, output: check.json, next: [{route()}, {route()}]}}\n" for name in names
        )
        try:
            flow = load(f"name: any\ndeliverable: write.json\nsteps:\n{text}")
        except BadInput:
            continue
        valid += 1
        taken, due, visits = Counter(), list(flow.starts), 0
        while due:
            visits += 1
            assert visits < 10_000, text
            edges = edges_to_follow(
                flow.edges_from(due.pop()), {"verdict": draw.choice(["yes", "no"])}, taken, passed=True
            )
            if not isinstance(edges, Halt):
                taken.update(edge.key for edge in edges)
                due += [edge.target for edge in edges if edge.target not in ENDS]

    assert valid > 10
