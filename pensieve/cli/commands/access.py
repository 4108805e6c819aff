"""Letting programs in."""

from importlib.util import find_spec
from typing import Annotated, Literal

from typer import Argument, Option
lazy from django.utils.timezone import localtime

from pensieve.cli.commands.app import app
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output, say
from pipeline.errors import BadInput
lazy from pensieve.mcp_server import serve
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.roles import Role
lazy from pipeline.actions.tokens import all_tokens, issue_token, revoke_token


@app.command()
def token(
    user: Annotated[str, Argument(metavar="USER", help="Made if there is none, and promoted if their role is lower.")],
    role: Annotated[Literal["researcher", "editor", "admin"], Option(case_sensitive=False, help="What it may do.")],
    name: Annotated[str, Option(metavar="TEXT", help="What it is for.")] = "",
) -> None:
    """Print a new API token. It cannot be shown again."""
    with workspace():
        issued = issue_token(user, Role(role), name=name, promote=True, by=operator())
        if issued.change:
            say(issued.change)
        output(issued.secret)


@app.command()
def tokens(
    revoke: Annotated[int | None, Option(metavar="ID", min=1, max=2**63 - 1, help="Revoke this one first.")] = None,
) -> None:
    """List API tokens with their last use, or revoke one."""
    with workspace():
        if revoke:
            say(f"Revoked {revoke_token(revoke, by=operator())}")
        for each in (known := all_tokens()):
            used = f"used {localtime(each.last_used_at):%Y-%m-%d %H:%M}" if each.last_used_at else "never used"
            state = "revoked" if each.revoked_at else used
            output(
                f"{each.pk:>4}  {each}  {each.user.username:<16}  {each.role:<10}  {state:<21}  {each.name}".rstrip()
            )
        if not known:
            say("There are no tokens yet. Make one: pensieve token USER --role ROLE")


@app.command()
def mcp(
    token: Annotated[str, Option(metavar="TEXT", envvar="PENSIEVE_TOKEN", help="It has this token's rights.")] = "",
) -> None:
    """Let an assistant use the desk, over the Model Context Protocol."""
    with workspace():
        if not find_spec("mcp"):
            raise BadInput("MCP is an optional extra. In Pensieve's folder and environment, run: pip install '.[mcp]'")
        if not token:
            raise BadInput("Set PENSIEVE_TOKEN to an API token. To make one: pensieve token USER --role editor")
        serve(token)
