import json
from html import unescape

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from typer.testing import CliRunner

from pensieve.cli.commands import app
from pensieve.cli.reports import conclude
from pipeline.actions.flows import all_flows, find_flow, remove_flow, save_flow, triggered
from pipeline.actions.permissions import operator
from pipeline.actions.recipes import recipes
from pipeline.errors import BadInput
from pipeline.flows.catalog import compile_files
from pipeline.models import Event, StoredFlow
from tests.support.model_server import Say, api_error
from tests.support.newsroom import steps
from tests.support.people import person, signed_in
from tests.support.topologies import compiled, topology

PLAIN = topology("intake -> a -> done", a="")
YAML = "name: notes\ndeliverable: write.md\nsteps:\n  write: {prompt: prompts/work.md}\n"
JUDGE = "outputs: { verdict: good | poor }"
REFUSAL = api_error(400, "invalid_request_error")


def said(verdict, text="My reasons."):
    return {"text": text, "verdict": verdict}


def url(name, *args):
    return reverse(f"admin:pipeline_storedflow_{name}", args=args)


def test_a_prompt_reaches_the_model_as_written(newsroom):
    words = 'Use {{ name }}, {% raw %}, {# this #} and {{{"a": 1}}}.\n# A heading\ntools: [Bash]\n  - ${HOME}'
    flow = compile_files({"flow.at": PLAIN.replace("Be a.", f"\n{words}\n")})

    assert newsroom.run(flow).status == "completed"
    assert words in newsroom.model.asked["text"][0].system


def test_agents_that_name_no_files_hand_their_text_on_through_a_side_loop(newsroom):
    flow = compiled(
        "intake -> a -> judge; judge -> fixer [when judge.verdict == poor, max 1]; fixer -> judge;"
        "judge -> done [when judge.verdict == good]",
        a='writes: ["draft.md"]',
        judge=JUDGE,
        fixer='reads: ["draft.md"] writes: ["draft.md"]',
    )
    newsroom.model.script("judge", [said("poor", "It drags."), said("poor")])

    run = newsroom.run(flow)

    assert (run.halt_reason, steps(run)) == ("loop_limit", ["a", "judge", "fixer", "judge"])
    assert "Plain words" in newsroom.model.asked["judge"][0].prompt
    assert "It drags." in newsroom.model.asked["Edits"][0].prompt
    assert steps(newsroom.approve(run)) == ["a", "judge", "fixer", "judge"]


def test_every_true_edge_fires_and_a_join_waits_only_for_what_can_run(newsroom):
    flow = compiled(
        "intake -> a; a -> b [when a.score >= 2]; a -> c [when a.score != 1]; a -> d [when a.score < 3];"
        "b -> e; [c, d, e] -> last",
        **dict.fromkeys(["b", "c", "d", "e", "last"], ""),
        a="outputs: { score: 1 | 2 | 3 }",
    )
    newsroom.model.script("a", [{"text": "Scored.", "score": 3}])

    run = newsroom.run(flow)

    assert (run.status, sorted(steps(run))) == ("completed", ["a", "b", "c", "e", "last"])
    assert all(f'name="{name}.md"' in newsroom.model.asked["text"][-1].prompt for name in "ce")


def test_a_result_that_fits_no_edge_needs_an_editor(newsroom):
    flow = compiled("intake -> a -> judge -> done [when judge.verdict == good]", a="", judge=JUDGE)
    newsroom.model.script("judge", [said("poor")])

    assert flow.notices == ("flow.at:3: No edge fits judge.verdict == poor, so an editor will be asked.",)
    assert newsroom.run(flow).halt_reason == "no_route"


def test_retry_continue_skip_and_turns(newsroom):
    text = topology(
        "intake -> a -> b -> c -> d",
        a="retry { max: 1 }",
        b="on-fail: continue",
        c="skip: orchestrator.depth == quick",
        d="max-turns: 2",
    )
    flow = compile_files({"flow.at": text.replace("done] }", "done] outputs: { depth: full | quick } }")})
    looking = Say(tool_calls=[("list_files", {"pattern": "*"})])
    newsroom.model.script("text", [REFUSAL, "From a.", REFUSAL, *[looking] * 9])

    run = newsroom.run(flow, parameters={"depth": "quick"})

    assert [stage.status for stage in run.own_stages()] == ["done", "skipped", "skipped", "failed"]
    assert sum("Be d." in asked.system for asked in newsroom.model.asked["text"]) <= 3
    assert "From a." in newsroom.model.asked["text"][-1].prompt


def test_a_script_is_never_run_and_an_editor_approves_instead(newsroom, tmp_path):
    gates = f'gates {{ gate lint {{ after: a before: b run: "touch {tmp_path}/ran" }} }}'
    flow = compiled("intake -> a -> b", gates, a="", b="")

    run = newsroom.run(flow)

    assert "An editor approves here instead" in flow.notices[0]
    assert (run.halt_reason, steps(run)) == ("approval", ["a", "lint"])
    assert newsroom.approve(run).status == "completed"
    assert not (tmp_path / "ran").exists()


def test_a_run_keeps_its_flow_when_that_is_changed_or_removed(newsroom):
    save_flow({"flow.yaml": YAML, "prompts/work.md": "The first prompt."}, by=operator())
    run = newsroom.start(find_flow("notes"))

    save_flow({"flow.yaml": YAML, "prompts/work.md": "The second prompt."}, by=operator())
    assert find_flow("notes").files["prompts/work.md"] == "The second prompt."
    remove_flow("notes", by=operator())

    assert newsroom.drive(run).status == "completed"
    assert "The first prompt." in newsroom.model.asked["text"][0].system
    assert Event.objects.filter(subject="flow notes").count() == 3


@pytest.mark.django_db
def test_what_a_workspace_will_not_keep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.md").write_text("Private.")
    (tmp_path / "flow.at").write_text(PLAIN)
    writes = topology("intake -> a", 'triggers { command w { pattern: "/write <TOPIC>" } }', a="")
    save_flow({"flow.at": writes}, by=operator())
    refused = [
        *(({"flow.yaml": YAML.replace("prompts/work.md", str(path))}, "", "no file") for path in tmp_path.glob("*.md")),
        ({"flow.yaml": YAML.replace("prompts/work.md", "secret.md")}, "", "no file"),
        ({"flow.yaml": YAML, "prompts/work.md": '{% include "../research_blog/flow.yaml" %}'}, "", "no file"),
        ({"flow.at": PLAIN}, "research-blog", "is a built-in flow"),
        ({"flow.at": PLAIN}, "a/b", "cannot name a flow"),
        ({"flow.at": PLAIN, "flow.yaml": YAML}, "", "There are 2"),
        ({"flow.at": PLAIN + "\0"}, "", "not UTF-8"),
        ({"flow.at": writes}, "other", "/write already starts the flow 'mine'"),
    ]
    for files, name, message in refused:
        with pytest.raises(BadInput, match=message):
            save_flow(files, by=operator(), name=name)
    with pytest.raises(BadInput, match="There is no flow"):
        find_flow("flow.at")
    with pytest.raises(PermissionDenied):
        save_flow({"flow.at": PLAIN}, by=person("editor"))

    assert [stored.name for stored in StoredFlow.objects.all()] == [triggered("/write it")[0].name] == ["mine"]


@pytest.mark.django_db
def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.setattr("pensieve.workspace.open_workspace", lambda: None)
    (file := tmp_path / "a.at").write_text(PLAIN.replace("prompt { Be a. }", 'prompt: "a.md" seed: 1'))

    def flows(*arguments):
        result = CliRunner().invoke(app, ["flows", *map(str, arguments)], catch_exceptions=False)
        return result.exit_code, result.output

    assert flows("check", file)[0] == 2 and f"{file}:4: There is no file 'a.md'" in flows("add", file)[1]
    (tmp_path / "a.md").write_text("From a file.")
    assert "a.at:4: 'seed' is ignored" in flows("check", file)[1]
    assert "--flow ours" in flows("add", file, "--name", "ours")[1]
    (tmp_path / "a.md").unlink()
    assert "From a file." in find_flow("ours").files["a.prompt"]
    assert {"ours", "content-pipeline"} <= {flow["name"] for flow in json.loads(flows("list", "--json")[1])}
    assert "back to writer when reviewer.verdict is revise, at most 2 times" in flows("show", "content-pipeline")[1]
    assert file.read_text() in flows("show", "ours", "--source")[1]
    assert flows("remove", "ours")[0] == 0 and "ours" not in flows("list")[1].split()
    assert flows("remove", "ours")[0] == flows("remove", "content-pipeline")[0] == 2


@pytest.mark.django_db
def test_the_desk_keeps_what_was_typed_and_never_overwrites_unseen_work():
    admin = signed_in("admin")
    uploads = [SimpleUploadedFile("my.yml", b"\xef\xbb\xbf" + YAML.encode()), SimpleUploadedFile("work.md", b"Work.")]
    assert admin.post(url("add"), {"uploads": uploads, "save": ""}).url == url("change", "notes")
    assert StoredFlow.objects.get().files == {"flow.yaml": YAML, "prompts/work.md": "Work."}
    seen = admin.get(url("edit", "notes")).context["draft"].over

    def save(text, over):
        return admin.post(url("edit", "notes"), {"text": text, "name": "notes", "over": over, "save": ""})

    assert "Line 4" in save(PLAIN.replace("a {", "a { tools: [Bash]"), seen).text
    assert save(PLAIN, seen).status_code == 302
    for over in (seen, ""):
        page = unescape(save(PLAIN.replace("Be a.", "Late."), over).text)
        assert "has saved another flow as 'notes'" in page and "Late." in page
    assert StoredFlow.objects.get().files == {"flow.at": PLAIN}
    assert "You are the reviewer" in admin.get(url("add") + "?from=content-pipeline").text
    admin.post(url("remove", "notes"))
    assert admin.get(url("change", "notes")).status_code == 404


@pytest.mark.django_db
def test_an_editor_reads_every_flow_as_text_even_one_that_no_longer_compiles():
    markup = topology("intake -> a", 'meta { description: "<b>Bold</b>" }', a='model: "<b>Bold</b>"')
    save_flow({"flow.at": markup}, by=operator())
    StoredFlow.objects.create(name="old", files={"flow.at": PLAIN.replace("-> a", "-> b")}, author=operator())
    editor = signed_in("editor")

    pages = {flow.name: editor.get(url("change", flow.name)).text for flow in all_flows()}

    assert "old" not in pages and all('class="flow-picture"' in page for page in pages.values())
    assert "<b>" not in pages["mine"] and "&lt;b&gt;Bold" in pages["mine"]
    assert "Needs mending" in editor.get(url("changelist")).text
    assert "Line 3" in editor.get(url("change", "old")).text
    assert editor.get(url("add")).status_code == editor.post(url("remove", "old")).status_code == 403


def test_prose_under_a_name_that_ends_in_json_is_still_delivered(newsroom, capsys):
    newsroom.model.script("text", ["Only words."])

    run = newsroom.run(compiled("intake -> a -> done", a='writes: ["recipe.json"]'))
    conclude(run, as_json=False)

    assert capsys.readouterr().out == "Only words.\n"
    assert [each.name for each in recipes()] == [""]
