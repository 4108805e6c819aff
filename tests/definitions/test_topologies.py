from xml.etree import ElementTree

import pytest

from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow, compile_files
from pipeline.flows.names import RESERVED
from pipeline.flows.picture import svg
from pipeline.flows.validation import TOOLS
from pipeline.steps.assignment import QUERIES, TOPIC
from pipeline.steps.writing.draft import PLAN
from tests.support.topologies import EXAMPLES, compiled, topology

JUDGE = "outputs: { verdict: good | poor }"
LINE = "intake -> a -> b"


def refusal(text):
    with pytest.raises(BadInput) as raised:
        compile_files({"flow.at": text})
    return str(raised.value)


def ways(flow):
    return {f"{edge.source}{'<' if edge.backward else '>'}{edge.target}" for edge in flow.edges}


@pytest.mark.parametrize(
    ("flow", "a", "rest", "message"),
    [
        ("intake -> a -> bb", "", "", "3: Nothing is called 'bb'. Did you mean 'b'?"),
        ("intake -> a", "", "", "5: Nothing leads to 'b'"),
        ("intake -> a; b -> done", "", "", "5: Nothing leads to 'b'"),
        ("intake -> a b", "", "", "3: Expected '->'"),
        (f"{LINE} -> a", "", "", "3: The loop from 'b' to 'a' has no end"),
        (f"{LINE} -> a [when b.verdict == poor, max 2]; b -> done", "", "", "3: 'b' has both a bounded loop"),
        (f"{LINE} -> done [when banana]", "", "", "3: 'banana' is not a condition"),
        (f"{LINE} -> done [when b.verdict == good and a.x == y]", "", "", "is not a condition"),
        (f"{LINE} -> done [when b.verdict != god]", "", "", "3: 'b.verdict' is never 'god'. Did you mean 'good'?"),
        (f"{LINE} -> done [when b.verdic == good]", "", "", "Did you mean 'b.verdict'?"),
        (f"{LINE} -> done [when b.verdict > good]", "", "", "3: '>' compares numbers"),
        (f"{LINE} -> done when b.verdict == good", "", "", "3: Conditions and limits go in brackets"),
        (f"{LINE} [max many]", "", "", "3: 'max' cannot be many"),
        (f"{LINE} [mx 2]", "", "", "3: There is no setting 'mx'. Did you mean 'max'?"),
        (f"{LINE} [race]", "", "", "3: Pensieve cannot run 'race'"),
        (f"{LINE}; a -x[Timeout]-> b", "", "", "3: Pensieve cannot run an error edge"),
        ("intake -> a [when b.verdict == good]; a -> b", "", "", "3: The orchestrator makes no model call"),
        (LINE, "tools: [Read, mcp.github.*]", "", "4: Pensieve has no tool 'mcp.github.*'"),
        (LINE, 'tools: [Bash("ls, cat")]', "", "4: Pensieve has no tool 'Bash("),
        (LINE, "tools: [Read", "", "4: Expected an item, or ']'"),
        (LINE, "model: opus model: haiku", "", "4: 'model' is given twice"),
        (LINE, 'description: "open', "", "4: This string is not closed"),
        (LINE, "description: “curly”", "", "4: This quotation mark cannot open a string"),
        (LINE, "join: any", "", "4: Pensieve cannot run 'join: any'"),
        (LINE, "outputs: { text: a | b }", "", "4: 'text' cannot be an output"),
        (LINE, 'writes: ["a.md", "b.md"]', "", "4: An agent writes one file"),
        (LINE, 'writes: ["../a.md"]', "", "4: '../a.md' cannot name an artifact"),
        (LINE, 'writes: ["/tmp/a.md"]', "", "cannot name an artifact"),
        (LINE, f'writes: ["{"a" * 201}"]', "", "cannot name an artifact"),
        (LINE, 'writes: ["Status.json"]', "", "4: Pensieve keeps a file of its own"),
        (LINE, 'reads: ["b.md"]', "", "4: Step 'a' reads 'b.md', which no earlier step writes"),
        (LINE, "", "agent a { prompt { Again. } }", "6: The name 'a' is taken"),
        (LINE, "", "agent c { prompt { A lone { brace } }", "1: The block 'topology' is never closed"),
        (LINE, "", "extensions { pensieve { budgt: 2 } }", "6: There is no setting 'budgt'. Did you mean 'budget'?"),
        (LINE, "", "extensions { pensieve { budget: -2 } }", "6: '-2' is not a budget"),
        (LINE, "", 'extensions { pensieve { deliverable: "x.md" } }', "6: No agent writes 'x.md'"),
        (LINE, "", "gates { gate g { after: b before: a } }", "6: No edge leads forwards from b to a"),
        (LINE, "", "gates { gate g { before: a checks: [citations] } }", "6: No text is written before this gate"),
        (LINE, "", 'triggers { command c { pattern: "write it" } }', "6: 'write it' is not a trigger"),
        (LINE, "", 'import "other.at" as other', "6: Pensieve cannot run 'import'"),
        (LINE, "", "a {" * 20, "6: A file may have 5,000 fields, nested 12 deep"),
        (LINE, "", "#" * 300_000, "1: A .at file may have 300,000 characters"),
        (LINE, "", "human h {}\n" * 101, "A flow may have 100 steps"),
        (f"[{'a, ' * 30}] -> [{'b, ' * 30}]", "", "", "3: A flow may have 400 edges"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_line(flow, a, rest, message):
    assert message in refusal(topology(flow, rest, a=a, b=JUDGE))


def test_all_faults_are_given_at_once():
    message = refusal(topology(f"{LINE} -> a", "batch { per: ticket }", a="tools: [Bash]", b="retry: 99"))

    assert [line.split(":")[1] for line in message.splitlines()] == ["3", "4", "5", "6"]


@pytest.mark.parametrize(
    ("a", "rest", "notice"),
    [
        ("maxTurns: 3", "", "4: 'maxturns' means nothing here, and is ignored. Did you mean 'max-turns'?"),
        ("timeout: 5m", "", "4: 'timeout' is ignored"),
        ("model: openai/gpt-4.1", "", "4: 'openai/gpt-4.1' runs on the workspace's default model"),
        ('reads: ["brief.pdf"]', "", "4: No agent writes 'brief.pdf', so it is not read"),
        ("", 'hooks { hook h { run: "x.sh" } }', "6: 'hooks' is ignored: hooks will not run"),
        ("", "settings { ask: [WebFetch] }", "6: 'WebFetch' is withheld altogether"),
        ("", "gates { gate g { after: a checks: [tone] behavior: advisory } }", "does not check tone. The run goes on"),
        ("", "agent c { invocation: manual }", "6: An agent cannot be called by hand"),
    ],
)
def test_what_is_ignored_gets_a_notice(a, rest, notice):
    [given] = compiled(LINE, rest, a=a, b="").notices

    assert notice in given


def test_tools_models_and_defaults():
    flow = compiled(
        "a -> b -> c -> d",
        "defaults { model: haiku, retry: 2 } settings { deny: [Glob] } metering { budget: $1.50 }",
        a="model: opus",
        b="tools: []",
        c="tools: [WebSearch, Write, Glob] retry: 0",
        d="disallowed-tools: [WebFetch]",
    )
    everything = set(TOOLS) - {"list_files"}

    tools = [everything, set(), {"web_search", "fetch_url"}, everything - {"fetch_url"}]
    assert [set(step.tools) for step in flow.steps] == tools
    assert [(step.model, step.retries) for step in flow.steps] == [("strong", 2), ("fast", 2), ("fast", 0), ("fast", 2)]
    assert (flow.budget_usd, flow.notices) == (1.5, ())


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"One\n     two."', "One\ntwo."),
        ('"A lone } and # stay."', "A lone } and # stay."),
        ('"A lone { too."', "A lone { too."),
        ('"Reply {"a": "b"}."', 'Reply {"a": "b"}.'),
        ('"Less is more" is the {motto}.', '"Less is more" is the {motto}.'),
        ("\n    - One\n      - Two\n  ", "- One\n  - Two"),
    ],
)
def test_prompts_may_be_quoted_or_raw(written, meant):
    flow = compile_files({"flow.at": topology(LINE, a="", b='description: "B"').replace("Be a.", written)})

    assert flow.files["a.prompt"].startswith(f"{meant}\n\n")


def test_actions_are_joined_up_and_gates_stand_in_order():
    flow = compiled(
        "intake -> a -> b -> route; route -> intake [when b.verdict == poor, max 1];"
        "route -> done [when b.verdict == good]",
        "action route { kind: decision } gates { gate one { after: a } gate two { after: a before: b } }",
        a="",
        b=JUDGE,
    )

    assert (flow.starts, ways(flow)) == (("a",), {"a>one", "one>two", "two>b", "b<a", "b>done"})
    assert flow.deliverable.names == ("a.md",)


def test_a_file_as_another_editor_saves_it_is_the_same_flow():
    text = (EXAMPLES / "fan-out.at").read_text()
    saved = "\ufeff" + text.replace("\n", "\r\n").replace("    model", "\tModel").replace(" -> ", "\xa0->\xa0")

    assert compile_files({"flow.at": saved}) == compile_files({"flow.at": text})


def test_the_engines_own_files_are_reserved():
    assert {TOPIC, QUERIES, PLAN} <= set(RESERVED)


def test_the_picture_tells_states_and_loops_in_words_and_keeps_text_as_text():
    flow = builtin_flow("content-pipeline")
    marked_up = flow.model_copy(update={"steps": [step.model_copy(update={"agent": '"><b>'}) for step in flow.steps]})
    revise = next(edge for edge in flow.edges if edge.limit == 2)

    picture = ElementTree.fromstring(svg(marked_up, {"writer": "running"}, {revise.key: 1}, links={"writer": '#"w'}))

    assert {"revise 1/2", "reject 0/1", "approve", '"><b>'} <= {text.text for text in picture.iter("text")}
    [link] = picture.iter("a")
    assert link.get("href") == '#"w' and "is-running" in link[0].get("class") and "Running" in link[0].get("aria-label")
    assert not any(each.tag in ("b", "style", "script") or "style" in each.attrib for each in picture.iter())


def test_the_manuals_example_is_valid():
    page = (EXAMPLES.parent / "docs" / "topologies.md").read_text()

    flow = compile_files({"explainer.at": page.partition("```at\n")[2].partition("```")[0]})

    assert (ways(flow), flow.notices) == ({"writer>reviewer", "reviewer<writer", "reviewer>done"}, ())
