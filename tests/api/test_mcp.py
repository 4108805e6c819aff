"""Through the official client."""

import json
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

from pensieve.cli.commands import access, app
from pensieve.mcp_server import TOOLS, build
from pipeline.actions.permissions import operator
from pipeline.actions.tokens import authenticate, revoke_token


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_an_assistant_drives_a_topic_to_publication_with_no_worker(shell, stand_ins):
    shell.use_claude(stand_ins[1])
    secret = shell.python(
        "from pipeline.actions import permissions, tokens, workspace\n"
        "workspace.change_setting('blog.public', 'true', by=(by := permissions.operator()))\n"
        "workspace.save_program('Write about grids.', 'program.md', by=by)\n"
        "print(tokens.issue_token('assistant', tokens.Role.EDITOR, by=by).secret)"
    )
    server = StdioServerParameters(command=shell.command, args=["mcp"], env=shell.env | {"PENSIEVE_TOKEN": secret})

    async def work():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools if tool.description} == {*TOOLS.split(), "wait_for_run"}
            assert (await use(client, "read_program"))["text"] == "Write about grids."
            run_id = (await use(client, "inject_topic", title="Battery storage"))["run_id"]
            assert (await use(client, "wait_for_run", run_id=run_id, seconds=120))["status"] == "needs_editor"
            assert "megawatt hours" in (await use(client, "read_artifact", run_id=run_id, name="draft.md"))["text"]
            assert (await use(client, "get_check", run_id=run_id))["passed"]
            await use(client, "approve_run", run_id=run_id, reason="The editor has read it.")
            run = await use(client, "wait_for_run", run_id=run_id, seconds=120)
            events = (await use(client, "follow_run", run_id=run_id))["items"]
            return run, {event["kind"]: event["actor"] for event in events}

    run, actors = anyio.run(work)

    assert (run["status"], actors["approved"]) == ("completed", "assistant")
    assert "megawatt hours" in Path(run["publication"]["path"]).read_text()
    assert (
        json.loads((shell.home / "site/content/blog/en/posts.json").read_text())[0]["slug"]
        == run["publication"]["slug"]
    )


def test_an_assistant_has_only_the_rights_of_its_token_while_that_lasts(newsroom, researcher):
    others, server = newsroom.start(), build(researcher.secret)

    async def refusal(tool, **arguments):
        async with Client(server) as client:
            result = await client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def inject():
        async with Client(server) as client:
            await use(client, "inject_topic", title="Tides", sources=[{"name": "a.txt", "text": "The sea rises."}])
            return (await use(client, "list_runs", status="ready"))["count"]

    assert anyio.run(inject) == 1
    assert "Unknown tool" in anyio.run(lambda: refusal("start_run", flow="research-blog"))
    assert "no run" in anyio.run(lambda: refusal("get_run", run_id=others.pk))
    assert "not a web address" in anyio.run(lambda: refusal("inject_topic", title="A", sources=[__file__]))
    revoke_token(authenticate(researcher.secret).pk, by=operator())
    assert "no longer valid" in anyio.run(refusal, "list_runs")


def test_the_command_says_what_is_missing(db, monkeypatch):
    monkeypatch.setattr("pensieve.workspace.open_workspace", lambda: None)

    def complaint(*arguments):
        result = CliRunner().invoke(app, ["mcp", *arguments], env={"PENSIEVE_TOKEN": None})
        assert result.exit_code
        assert not result.stdout
        return result.stderr

    assert "PENSIEVE_TOKEN" in complaint()
    assert "no longer valid" in complaint("--token", "wrong")
    monkeypatch.setattr(access, "find_spec", lambda name: None)
    assert "[mcp]" in complaint()
